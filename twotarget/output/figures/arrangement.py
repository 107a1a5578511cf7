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
from twotarget.output.parameters import POLICY, Parameter

MAX_SERIES = 40
MAX_LINES = 8
"""In one panel. More are dealt among panels that share their axes."""

MAX_SIDE_BY_SIDE = 16
"""Likewise, where each series is one point."""

SPREAD = 0.6
"""How much of the space between two reservoirs on x is used to keep their series apart."""


@dataclass(frozen=True)
class Arrangement:
    rows: pd.DataFrame
    """The `measure`d rows that can be drawn, with `panel`, `series`, `x` and `condition`.

    A row with no `x` is a level line, unless its panel has no `x` at all: there the series stand
    side by side. The `condition` tells apart the series of one policy.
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
        most = MAX_SIDE_BY_SIDE if side_by_side(panel) else MAX_LINES
        count = max(1, -(-len(names) // most))
        return [list(page) for page in np.array_split(np.array(names, object), count)]

    def placed(self, panel: pd.DataFrame, page: list[str], name: str) -> pd.DataFrame:
        """One series' rows, where they are drawn among those of its page."""
        rows, place = panel[panel["series"] == name], page.index(name)
        if side_by_side(panel):
            return rows.assign(x=float(place))
        shift = SPREAD * ((place + 0.5) / len(page) - 0.5) if self.x.is_call else 0
        return rows.assign(x=rows["x"] + shift)

    def has_curves(self, panel: pd.DataFrame) -> bool:
        """Whether the panel's x has an order, so that lines may join its points."""
        return not (self.x.is_call or side_by_side(panel))


def side_by_side(panel: pd.DataFrame) -> bool:
    return bool(panel["x"].isna().all())


def arrange(results: pd.DataFrame, x: str | None, y: str | None) -> Arrangement:
    y = y or quantities.default(results)
    stated = parameters.stated(results)
    axis = parameters.choose(stated, x)
    rows = quantities.measure(results, y)
    # Totals grow with the horizon, and would need a log axis, on which a gain does not show.
    if per_pull := y == "successes" and rows["horizon"].nunique() > 1:
        scaled = ["y", "below", "above", "low", "high", "bound"]
        rows[scaled] = rows[scaled].div(rows["horizon"].astype(float), axis=0)
    rows, ticks = _along_calls(rows, stated, axis) if axis.is_call else _along(rows, stated, axis)

    is_bound = rows["policy"] == quantities.BOUND
    if (rows := rows.dropna(subset="y")).empty:
        raise InputError(f"no row has values for {y}")
    series = rows[~is_bound[rows.index]]
    names = series["series"].unique()
    omitted = []
    if lacking := (~is_bound).sum() - len(series):
        omitted += [f"rows with no {y}, not shown: {lacking}"]
    if len(names) > MAX_SERIES:
        omitted += [f"{len(names) - MAX_SERIES} more series not shown"]
    styles = _styles(list(names[:MAX_SERIES]), ordered=series["condition"].nunique() > 1)
    return Arrangement(rows, axis, y, ticks, per_pull, styles, omitted)


def _along(
    rows: pd.DataFrame, stated: pd.DataFrame, axis: Parameter
) -> tuple[pd.DataFrame, list[str]]:
    """The rows in their places along a parameter, and any ticks."""
    texts, along = axis.values(stated), _named(rows, axis.removed(stated))
    # Where it takes fewer than two values, there is no curve to draw, and it stays in the names.
    swept = texts.mask(texts == "").groupby(along["panel"]).transform("nunique") > 1
    x, ticks = _positions(texts.where(swept, ""))
    return pd.concat([along[swept], _named(rows, stated)[~swept]]).loc[rows.index].assign(
        x=x
    ), ticks


def _along_calls(
    rows: pd.DataFrame, stated: pd.DataFrame, axis: Parameter
) -> tuple[pd.DataFrame, list[str]]:
    """The same, for whole policies, reservoirs, games or opponents."""
    if axis == POLICY:
        return _named(rows, stated).assign(x=np.nan), []
    titles, _ = naming.titles_and_names(stated, [axis.column])
    x, ticks = pd.factorize(titles.str.removeprefix(f"{axis.column}: "))
    return _named(rows, stated, on_x=axis.column).assign(x=x.astype(float)), list(ticks)


def _positions(texts: pd.Series) -> tuple[pd.Series, list[str]]:
    numbers = {text: parameters.number(text) for text in texts.unique() if text}
    if None not in numbers.values():
        return texts.map(numbers).astype(float), []
    ticks = sorted(numbers, key=lambda text: (numbers[text] is None, numbers[text] or 0))
    return texts.map({text: i for i, text in enumerate(ticks)}).astype(float), ticks


def _named(rows: pd.DataFrame, stated: pd.DataFrame, on_x: str | None = None) -> pd.DataFrame:
    """A lone policy has a line for each horizon or world. Rivals have a panel for each."""
    title, name = naming.titles_and_names(stated, [on_x or problem_columns(stated)[-1]])
    if on_x:
        title = pd.Series("", title.index)
    name = naming.marked(name, rows["told"])
    is_bound = rows["policy"] == quantities.BOUND
    conditions = [naming.condition(stated, column) for column in ("horizon", *WORLD)]
    varying = [words for words in conditions if words.nunique() > 1]
    policies = name[~is_bound].unique()
    if len(policies) != 1 or not varying:
        return rows.assign(panel=naming.joined([title, *conditions]), series=name, condition="")
    others = [words for words in conditions if words is not varying[0]]
    panel = naming.joined([pd.Series(policies[0], title.index), title, *others])
    # The bound's rows go by a name that is no series.
    return rows.assign(panel=panel, series=varying[0].mask(is_bound, ""), condition=varying[0])


def _styles(names: list[str], ordered: bool) -> dict[Hashable, dict[str, Any]]:
    """One style for each series, the same in every panel."""
    styles: dict[Hashable, dict[str, Any]] = {}
    for i, name in enumerate(names):
        lap, place = divmod(i, len(COLOURS))
        shade = mpl.colormaps["viridis"](0.88 * i / max(len(names) - 1, 1))
        marker = MARKERS[(place + lap) % len(MARKERS)]
        styles[name] = {"color": shade if ordered else COLOURS[place], "marker": marker}
    return styles
