"""Winners of `best` entries that lie at an end of a list, so that a longer list may do better."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from twotarget.bandit.policies import POLICIES
from twotarget.config import syntax, values
from twotarget.config.document import Node
from twotarget.errors import InputError
from twotarget.plan.problem import Subject

Setting = dict[str, float]


def notes(contests: Iterable[tuple[Subject, list[Subject]]]) -> list[str]:
    """From each winner and its field, one note for each end of a list that has won."""
    found = defaultdict(list)
    for winner, field in contests:
        for name, end in _ends(winner, field) if len(field) > 1 else []:
            found[winner.columns["best_of"], name, end].append(winner)
    return [
        f"the winner {first}{f' (and {len(rest)} more like it)' if rest else ''} has the {end} "
        f"{name} in its list, so a longer list may do better"
        for (_, name, end), (first, *rest) in found.items()
    ]


def _ends(winner: Subject, field: list[Subject]) -> Iterator[tuple[str, str]]:
    settings = [_setting(subject) for subject in field]
    for name, value in _setting(winner).items():
        tried = {setting[name] for setting in settings if name in setting}
        if len(tried) > 1 and value in (min(tried), max(tried)):
            end, direction = ("largest", 1) if value == max(tried) else ("smallest", -1)
            if _has_room(winner, name, value, direction):
                yield name, end


def _setting(subject: Subject) -> Setting:
    """The parameters that are numbers."""
    _, arguments = syntax.call(str(subject.columns["policy"])) or ("", [])
    texts = dict(map(syntax.argument, arguments)) | {"m": str(subject.columns.get("m"))}
    numbers = {name: values.number(Node(text, "")) for name, text in texts.items()}
    return {name: float(number) for name, number in numbers.items() if number is not None}


def _has_room(winner: Subject, name: str, value: float, direction: int) -> bool:
    """Whether a config could ask for a value beyond this one, and it could matter."""
    supply = winner.columns.get("supply")
    if name == "arms" and direction > 0 and isinstance(supply, int) and value >= supply:
        return False
    policy = POLICIES.get(str(winner.columns["policy"]).partition("(")[0])
    if not policy or name not in policy.parameters:
        return True
    # The next whole number, or for a real parameter one that is barely different.
    beyond = (f"{value + direction:.0f}", repr(value + direction * 1e-9 * (abs(value) or 1)))
    return any(_accepts(policy.parameters[name].annotation, text) for text in beyond)


def _accepts(kind: object, text: str) -> bool:
    try:
        values.convert(Node(text, ""), kind)
    except InputError:
        return False
    return True
