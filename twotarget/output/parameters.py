"""Each row's parameters, read from the calls in its columns, so that no plugin need be loaded."""

from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from twotarget.config import syntax, values
from twotarget.config.document import Node
from twotarget.errors import InputError, unknown
from twotarget.output.columns import WORLD, problem_columns
from twotarget.output.quantities import BOUND
from twotarget.plan.reservoirs import RESERVOIRS
from twotarget.registry import canonical


@dataclass(frozen=True)
class Written:
    """A call as results show it, such as `ucb(arms=10,c=2)` or `beta(1,2)`."""

    name: str
    arguments: tuple[tuple[str, str], ...]
    """Each name and value. The name is empty where the call does not reveal it."""

    positional: bool

    def without(self, *names: str) -> str:
        """The call with these parameters left open: `ucb(c=2)` or `beta(1,b)`."""
        if self.positional:
            parts = [key if key in names else value for key, value in self.arguments]
        else:
            kept = ((key, value) for key, value in self.arguments if key not in names)
            parts = [f"{key}={value}" if key else value for key, value in kept]
        return f"{self.name}({','.join(parts)})" if parts else self.name

    @property
    def singles(self) -> dict[str, str]:
        """The arguments with one value. A list is no one place on an axis."""
        return {key: value for key, value in self.arguments if key and key not in self.lists}

    @property
    def lists(self) -> list[str]:
        return [key for key, value in self.arguments if key and value.startswith("[")]


@lru_cache(maxsize=4096)
def parse(call: str, column: str) -> Written:
    name, parts = syntax.call(call) or (call, [])
    if column == "reservoir" and name in RESERVOIRS and RESERVOIRS[name].positional:
        declared = RESERVOIRS[name].parameters
        parts = parts or [values.show(parameter.default) for parameter in declared.values()]
        return Written(name, tuple(zip(declared, parts, strict=False)), positional=True)
    return Written(name, tuple(map(syntax.argument, parts)), positional=False)


@dataclass(frozen=True)
class Parameter:
    """Something that can go on an axis."""

    name: str
    column: str
    """Where a row states it: a column of calls, or a column of its own."""

    def __str__(self) -> str:
        return self.name if self.name == self.column else f"{self.column}.{self.name}"

    @property
    def of_policy(self) -> bool:
        return self.column in ("policy", "m")

    @property
    def is_call(self) -> bool:
        """Whether its values are whole policies, reservoirs, games or opponents, with no order."""
        return self.name == self.column and self.column not in _OWN_COLUMNS

    def values(self, rows: pd.DataFrame) -> pd.Series:
        """As text, which is empty in the rows that lack it."""
        if self.name == self.column:
            return rows[self.column]
        return rows[self.column].map(lambda c: parse(c, self.column).singles.get(self.name, ""))

    def removed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows as they would be if it were not stated."""
        if self.name == self.column:
            return rows.assign(**{self.column: ""})
        calls = rows[self.column].map(lambda call: parse(call, self.column).without(self.name))
        return rows.assign(**{self.column: calls.mask(self.values(rows) == "", rows[self.column])})


HORIZON = Parameter("horizon", "horizon")
POLICY = Parameter("policy", "policy")
_OWN_COLUMNS = ("horizon", "m", *WORLD)

MAX_ABREAST = 12
"""With no parameter to follow, more reservoirs than this go along x, not in a panel each."""


def stated(results: pd.DataFrame) -> pd.DataFrame:
    """What the user chose for each row, as text. A winner's setting was found, not chosen."""
    problem = problem_columns(results)
    rows = results.reindex(columns=[*problem, "policy", *_OWN_COLUMNS, "label", "best_of"])
    rows = rows.astype(object).map(lambda value: "" if pd.isna(value) else str(value))
    if (rows["batch"] != "").any():
        rows["batch"] = rows["batch"].replace("", "1")
    won = rows["best_of"] != ""
    rows["policy"] = rows["policy"].mask(won, rows["best_of"])
    alike = rows.groupby([name for name in rows if name != "m"])["m"].transform("nunique")
    rows["m"] = rows["m"].mask(won & (alike == 1), "")
    return rows


def choose(rows: pd.DataFrame, name: str | None) -> Parameter:
    """The parameter of that name in `stated` rows, or the one that suits them."""
    if name is None:
        return _default(rows)
    present = [*_present(rows), *(Parameter(c, c) for c in (*problem_columns(rows), "policy"))]
    found = [p for p in present if canonical(str(p)) == canonical(name)]
    found = found or [p for p in present if p.name == name]
    found = found or [p for p in present if canonical(p.name) == canonical(name)]
    if not found:
        raise InputError(unknown("parameter", name, dict.fromkeys(p.name for p in present)))
    swept = [p for p in found if _values_along(rows, p).max() > 1] or found
    if len(swept) > 1:
        raise InputError(f"{name} could be {' or '.join(map(str, swept))}; name one of those")
    return swept[0]


def _default(rows: pd.DataFrame) -> Parameter:
    """The horizon, or else a swept parameter, or else whole policies or reservoirs."""
    if rows["horizon"].nunique() > 1:
        return HORIZON
    counts = {}
    for parameter in _present(rows):
        along = _values_along(rows, parameter)
        # One family's parameter does not suit a figure that is mostly of other reservoirs.
        suits = parameter.of_policy or (along > 1).mean() > 1 / 2
        if suits and along.max() > 1 and parameter.values(rows).map(number).notna().any():
            counts[parameter] = along.max()
    if counts:
        return max(counts, key=lambda parameter: counts[parameter])
    column = max(problem_columns(rows), key=lambda name: rows[name].nunique())
    problems, policies = rows[column].nunique(), rows[rows["policy"] != BOUND]
    lone = len(policies.drop_duplicates(["policy", "m", *WORLD])) == 1
    return Parameter(column, column) if problems > (1 if lone else MAX_ABREAST) else POLICY


def number(text: str) -> float | None:
    value = values.number(Node(text, "")) if text.strip() else None
    return None if value is None or abs(value) > 1e300 else float(value)


def _present(rows: pd.DataFrame) -> list[Parameter]:
    found = [Parameter(name, name) for name in _OWN_COLUMNS if (rows[name] != "").any()]
    for column in ("policy", *problem_columns(rows)):
        names = (name for call in rows[column].unique() for name in parse(call, column).singles)
        found += [Parameter(name, column) for name in dict.fromkeys(names)]
    return found


def _values_along(rows: pd.DataFrame, parameter: Parameter) -> pd.Series:
    """For each row, how many values the parameter takes while all else stays the same."""
    others = parameter.removed(rows)
    texts = parameter.values(rows)
    return texts.mask(texts == "").groupby([others[c] for c in others]).transform("nunique")
