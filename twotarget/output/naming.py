"""What a reader is told of each row, in a legend or at the side of a table."""

from collections.abc import Iterable

import pandas as pd

from twotarget.limits import short
from twotarget.output import parameters
from twotarget.output.columns import problem_columns
from twotarget.plan.problem import LABEL_JOINT

ENDLESS = "endless supply"
TOLD = "†"
TOLD_NOTE = f"{TOLD} told the whole reservoir"


def titles_and_names(rows: pd.DataFrame, heading: list[str]) -> tuple[pd.Series, pd.Series]:
    """For `stated` rows: a title from the problem's `heading` columns, and a name from the rest."""
    problem = problem_columns(rows)
    title = joined(f"{c}: " * (heading != problem) + rows[c] for c in heading)
    name = joined([*(rows[c] for c in problem if c not in heading), _policies(rows)])

    # A label that all the rows under a title share, and no others do, came from their reservoir.
    head, _, rest = (part for _, part in rows["label"].str.partition(LABEL_JOINT).items())
    titled = head.ne("") & ~_varies(head, title) & ~_varies(title, head)
    titled &= title.nunique() > 1 or name.nunique() > 1
    title, label = title.mask(titled, head), rows["label"].mask(titled, rest)
    name = name.mask(label.ne(""), label.mask(_varies(name, label), label + ": " + name))
    needs_m = rows["m"].ne("") & (label.eq("") | _varies(rows["m"], name))
    return title, name.mask(needs_m, name + ", m = " + rows["m"])


def marked(names: pd.Series, told: pd.Series) -> pd.Series:
    """The names, with a mark on those of the policies that were told the reservoir."""
    return names.mask(told.eq("reservoir").groupby(names).transform("any"), names + f" {TOLD}")


def condition(rows: pd.DataFrame, column: str) -> pd.Series:
    """The horizon, supply or batch in words, or nothing if no row has one."""
    if rows[column].eq("").all():
        return rows[column]
    if column == "horizon":
        return "n = " + rows[column].map(count)
    return rows[column].map(lambda size: f"{column} = {count(size)}" if size else ENDLESS)


def count(text: str) -> str:
    """Short, unless that would round it."""
    return short(int(text)) if text.isdigit() and float(f"{int(text):.3g}") == int(text) else text


def joined(parts: Iterable[pd.Series]) -> pd.Series:
    columns = list(parts)
    texts = [", ".join(filter(None, row)) for row in zip(*columns, strict=True)]
    return pd.Series(texts, columns[0].index)


def _policies(rows: pd.DataFrame) -> pd.Series:
    """A winner is `ucb, best arms and c`, unless that would not tell it from another."""

    def brief(entry: str) -> str:
        call = parameters.parse(entry, "policy")
        return f"{call.without(*call.lists)}, best {' and '.join(call.lists)}".strip()

    entries = rows["policy"][rows["best_of"] != ""]
    if entries.empty:
        return rows["policy"]
    briefs = entries.map(brief)
    return briefs.mask(_varies(entries, briefs), "best " + entries).combine_first(rows["policy"])


def _varies(values: pd.Series, within: pd.Series) -> pd.Series:
    return values.groupby(within).transform("nunique") > 1
