"""Everything that a config can name, straight from the registries."""

from inspect import Parameter
from typing import Any

from twotarget.bandit.policies import POLICIES
from twotarget.config import values
from twotarget.games.game import GAMES
from twotarget.games.policies import GAME_POLICIES
from twotarget.plan.game import OPPONENTS
from twotarget.plan.reservoirs import RESERVOIRS
from twotarget.registry import Registry


def listing() -> str:
    sections: dict[str, Registry[Any]] = {
        "Reservoirs": RESERVOIRS,
        "Policies": POLICIES,
        "Games": GAMES,
        "Opponents in games": OPPONENTS,
        "Policies for games": GAME_POLICIES,
    }
    lines = []
    for title, registry in sections.items():
        lines.append(title)
        for name, entry in registry.items():
            own = (p for key, p in entry.parameters.items() if key not in ("reservoir", "horizon"))
            parameters = ", ".join(map(_parameter, own))
            lines += [f"  {name}({parameters})" if parameters else f"  {name}"]
            lines += [f"      {entry.summary}"] * bool(entry.summary)
        lines.append("")
    lines.append("A parameter that ends in ? is worked out unless you set it.")
    return "\n".join(
        [*lines, "A policy can also be told another reservoir or horizon than it meets."]
    )


def _parameter(parameter: Parameter) -> str:
    if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
        return f"{parameter.name}..."
    if parameter.default is Parameter.empty:
        return parameter.name
    return parameter.name + (
        "?" if parameter.default is None else f"={values.show(parameter.default)}"
    )
