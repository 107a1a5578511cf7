"""Everything that a config can name, straight from the registries."""

from collections.abc import Iterable
from inspect import Parameter

from twotarget.bandit.policies import POLICIES, Policy
from twotarget.bandit.reservoirs import uniform
from twotarget.bandit.world import World
from twotarget.config import values
from twotarget.games.game import GAMES
from twotarget.games.policies import GAME_POLICIES
from twotarget.plan.game import OPPONENTS
from twotarget.plan.reservoirs import RESERVOIRS
from twotarget.registry import Entry

_TOLD = {
    "tail": "Policies that are told the reservoir's tail, the paper's first",
    "nothing": "Policies that are told nothing of it, but for a default number of arms",
    "reservoir": "Policies and yardsticks that are told the whole reservoir",
}


def listing() -> str:
    sections: dict[str, Iterable[Entry]] = {"Reservoirs": RESERVOIRS.values()}
    for told, title in _TOLD.items():
        sections[title] = [policy for policy in POLICIES.values() if _told(policy) == told]
    sections["Games"], sections["Opponents in games"] = GAMES.values(), OPPONENTS.values()
    sections["Policies for games"] = GAME_POLICIES.values()

    lines = []
    for title, entries in sections.items():
        lines.append(title)
        for entry in entries:
            own = (p for key, p in entry.parameters.items() if key not in ("reservoir", "horizon"))
            parameters = ", ".join(map(_parameter, own))
            lines += [f"  {entry.name}({parameters})" if parameters else f"  {entry.name}"]
            lines += [f"      {entry.summary}"] * bool(entry.summary)
        lines.append("")
    lines.append("A parameter that ends in ? is worked out unless you set it.")
    return "\n".join(
        [*lines, "A policy can also be told another reservoir or horizon than it meets."]
    )


def _told(policy: Policy) -> str:
    """As it is set by default, once any pool has its size."""
    return policy.told({"arms": 1} if policy.pooled else {}, World(uniform()))


def _parameter(parameter: Parameter) -> str:
    if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return f"{parameter.name}..."
    if parameter.default is Parameter.empty:
        return parameter.name
    return parameter.name + (
        "?" if parameter.default is None else f"={values.show(parameter.default)}"
    )
