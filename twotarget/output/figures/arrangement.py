"""Which panel and series each row belongs to, and where it stands on the x axis."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd

from twotarget.errors import InputError
from twotarget.output import naming, parameters, quantities
from twotarget.output.columns import WORLD, problem_columns
from twotarget.output.figures.style import COLOURS, MARKERS
from twotarget.output.parameters import Parameter

MAX_SERIES = 40
MAX_LINES = 8
"""In one panel. More are dealt among panels that share their axes."""


@dataclass(frozen=True)
class Arrangement:
    rows: pd.DataFrame
    """The `measure`d rows that can be drawn, with `panel`, `series`, `x` and `condition`.

    A row with no `x` is a level line. The `condition` tells apart the series of one policy.
    """

    x: Parameter
    y: str
    ticks: list[str]
    """The values at 0, 1, 2 and so on, if they are not all numbers."""

    per_pull: bool
    styles: dict[Hashable, dict[str, Any]]
    """For each series that is drawn. The bound is no series."""

    omitted: list[str]

    def pages(self, panel: pd.DataFrame) -> list[list[str]]:
        """The panel's series, in even groups that a reader can follow."""
        names = [name for name in panel["series"].unique() if name in self.styles]
        count = max(1, -(-len(names) // MAX_LINES))
        return [list(page) for page in np.array_split(np.array(names, object), count)]


def arrange(results: pd.DataFrame, x: str | None, y: str | None) -> Arrangement:
    y = y or quantities.default(results)
    stated = parameters.stated(results)
    axis = parameters.choose(stated, x)
    rows = quantities.measure(results, y)
    # Totals grow with the horizon, and would need a log axis, on which a gain does not show.
    if per_pull := y == "successes" and rows["horizon"].nunique() > 1:
        scaled = ["y", "below", "above", "low", "high", "bound"]
        rows[scaled] = rows[scaled].div(rows["horizon"].astype(float), axis=0)
    is_bound = rows["policy"] == quantities.BOUND
    rows["x"], ticks = _positions(axis.values(stated))
    rows["panel"], rows["series"], rows["condition"] = _names(
        axis.removed(stated), rows["told"], is_bound
    )

    rows = rows.dropna(subset="y")
    rows = rows[rows.groupby("panel")["x"].transform("count") > 0]
    if rows.empty:
        raise InputError(f"no row has values for both {axis.name} and {y}")
    series = rows[~is_bound[rows.index]]
    names = series["series"].unique()
    omitted = []
    if lacking := (~is_bound).sum() - len(series):
        omitted += [f"{lacking} rows without {axis.name} or {y} not shown"]
    if len(names) > MAX_SERIES:
        omitted += [f"{len(names) - MAX_SERIES} more series not shown"]
    styles = _styles(list(names[:MAX_SERIES]), ordered=series["condition"].nunique() > 1)
    return Arrangement(rows, axis, y, ticks, per_pull, styles, omitted)


def _positions(texts: pd.Series) -> tuple[pd.Series, list[str]]:
    numbers = {text: parameters.number(text) for text in texts.unique() if text}
    if None not in numbers.values():
        return texts.map(numbers).astype(float), []
    ticks = sorted(numbers, key=lambda text: (numbers[text] is None, numbers[text] or 0))
    return texts.map({text: i for i, text in enumerate(ticks)}).astype(float), ticks


def _names(
    stated: pd.DataFrame, told: pd.Series, is_bound: pd.Series
) -> tuple[pd.Series, pd.Series, pd.Series]:
    """A lone policy has a line for each horizon or world. Rivals have a panel for each."""
    title, name = naming.titles_and_names(stated, problem_columns(stated)[-1:])
    name = naming.marked(name, told)
    conditions = [naming.condition(stated, column) for column in ("horizon", *WORLD)]
    varying = [words for words in conditions if words.nunique() > 1]
    policies = name[~is_bound].unique()
    if len(policies) != 1 or not varying:
        return naming.joined([title, *conditions]), name, pd.Series("", name.index)
    others = [words for words in conditions if words is not varying[0]]
    panel = naming.joined([f"{policies[0]}, " + title, *others])
    # The bound's rows go by a name that is no series.
    return panel, varying[0].mask(is_bound, ""), varying[0]


def _styles(names: list[str], ordered: bool) -> dict[Hashable, dict[str, Any]]:
    """One style for each series, the same in every panel."""
    styles: dict[Hashable, dict[str, Any]] = {}
    for i, name in enumerate(names):
        lap, place = divmod(i, len(COLOURS))
        shade = mpl.colormaps["viridis"](0.88 * i / max(len(names) - 1, 1))
        marker = MARKERS[(place + lap) % len(MARKERS)]
        styles[name] = {"color": shade if ordered else COLOURS[place], "marker": marker}
    return styles
