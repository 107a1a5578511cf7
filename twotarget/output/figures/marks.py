"""What is drawn in a panel. Each function gives the legend's entries for what it drew.

Exact values are lines, and simulated ones are points with their 95% intervals.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from twotarget.output import naming, quantities
from twotarget.output.figures.arrangement import Arrangement, side_by_side

Legend = dict[str, Artist]
Style = dict[str, Any]

_ON_REGRET = "lower bound on regret"
_BOUNDS = {"successes": "upper bound on successes", "failure_rate": "lower bound on failure rate"}
_GREY = "0.3"
_LEVEL: Style = {"linestyle": (0, (12, 2)), "linewidth": 1.1}
_RANGE: Style = {"alpha": 0.15, "linewidth": 0}


def series(axes: Axes, rows: pd.DataFrame, style: Style, joined: bool) -> Artist:
    """One series, and its sample for the legend. A line joins its points if they are `joined`."""
    for level in quantities.most_precise(rows[rows["x"].isna()], ["series"]).itertuples():
        axes.axhline(level.y, color=style["color"], **_LEVEL)
        for low, high in ((level.y - level.below, level.y + level.above), (level.low, level.high)):
            if high > low:
                axes.axhspan(low, high, color=style["color"], **_RANGE)
    if (rows := rows.dropna(subset="x").sort_values("x")).empty:
        return Line2D([], [], color=style["color"], **_LEVEL)

    exact, sampled = rows[rows["method"] != "simulate"], rows[rows["method"] == "simulate"]
    line, width = quantities.most_precise(rows, ["x"]), None if len(exact) else 0.7
    if joined:
        axes.plot(line["x"], line["y"], color=style["color"], linewidth=width)
        alone = exact[~exact["x"].isin(sampled["x"])][:: len(exact) // 24 + 1]
        axes.plot(alone["x"], alone["y"], linestyle="none", markersize=3, **style)
    else:
        axes.plot(exact["x"], exact["y"], linestyle="none", **style)
    if len(sampled):
        axes.errorbar(
            sampled["x"],
            sampled["y"],
            sampled[["below", "above"]].fillna(0).T.to_numpy(),
            linestyle="none",
            markerfacecolor="none",
            markeredgewidth=0.9,
            elinewidth=0.9,
            capsize=2,
            **style,
        )
    ranged = rows.dropna(subset=["low", "high"])
    if joined and ranged["x"].nunique() > 1:
        axes.fill_between(
            ranged["x"], ranged["low"], ranged["high"], color=style["color"], **_RANGE
        )
    elif len(ranged):
        bar: Style = _RANGE | {"linewidth": 9}
        axes.vlines(ranged["x"], ranged["low"], ranged["high"], color=style["color"], **bar)
    face = "none" if len(sampled) else None
    return Line2D([], [], markerfacecolor=face, linewidth=width if joined else 0, **style)


def guides(axes: Axes, rows: pd.DataFrame, style: Style, figure: Arrangement) -> Legend:
    """A series' best setting, or the limit that theory gives it."""
    placed = rows.dropna(subset="x")
    if figure.x.of_policy and placed["x"].nunique() > 1:
        best = placed.loc[quantities.most_precise(placed, ["x"])["regret"].idxmin()]
        ring: Style = {"marker": "o", "markersize": 10, "markerfacecolor": "none"}
        [mark] = axes.plot(best["x"], best["y"], "k", linestyle="none", **ring)
        return {f"best {figure.x.name}": mark}
    if not _shows_limits(figure) or rows["limit"].nunique() != 1 or rows["bound"].isna().all():
        return {}
    axes.axhline(rows["limit"].max(), color=style["color"], linestyle=":", linewidth=1)
    return {"each policy's limit": Line2D([], [], color=_GREY, linestyle=":", linewidth=1)}


def bounds(axes: Axes, panel: pd.DataFrame, figure: Arrangement, alone: bool) -> Legend:
    """A panel that is `alone` can have its constants in the legend."""
    legend: Legend = {}
    look: Style = {"color": "k", "linestyle": "--", "linewidth": 1}
    known = panel.dropna(subset="bound")
    if proven := not known["asymptotic"].all():
        known = known[~known["asymptotic"]]
    for _, rows in known.groupby("condition"):
        bound = rows.dropna(subset="x").drop_duplicates("x").sort_values("x")
        if figure.x.of_policy or bound.empty:
            line = axes.axhline(rows["bound"].iloc[0], **look)
        elif figure.x.is_call:
            steps = np.add.outer(bound["x"].to_numpy(), [-0.4, 0.4, np.nan]).ravel()
            [line] = axes.plot(steps, bound["bound"].repeat(3), **look)
        else:
            [line] = axes.plot(bound["x"], bound["bound"], marker="_" * (len(bound) == 1), **look)
        if proven:
            legend["bound: no policy does better"] = line
        else:
            value = f": {rows['bound'].iloc[0]:.4g}" * (_shows_limits(figure) and alone)
            legend[f"{_BOUNDS.get(figure.y, _ON_REGRET)} (asymptotic){value}"] = line
    if _shows_limits(figure) and (level := panel["anytime_limit"].max()) > 0:
        line = axes.axhline(level, color=_GREY, linestyle="-.", linewidth=1)
        legend["conjectured limit with no horizon" + f": {level:.4g}" * alone] = line
    return legend


def key(figure: Arrangement) -> Legend:
    """What each kind of mark means, for those that the figure has."""
    rows = figure.rows[figure.rows["series"].isin(list(figure.styles))]
    abreast = rows["panel"].map(
        {title: side_by_side(p) for title, p in figure.rows.groupby("panel")}
    )
    level, points = rows["x"].isna() & ~abreast, abreast | figure.x.is_call
    exact, sampled = rows["method"] == "exact", rows["method"] == "simulate"
    on_lines, on_points = (exact & ~level & ~points).any(), (exact & points).any()
    filled = Line2D(
        [], [], color=_GREY, linestyle="-" if on_lines else "none", marker="o" if on_points else ""
    )
    unset = naming.ENDLESS if figure.x.column == "supply" else f"{figure.x.name} not set"
    point = Line2D([], [], color=_GREY, linestyle="none", marker="o", markerfacecolor="none")
    kinds = [
        (on_lines or on_points, "exact", filled),
        ((sampled & ~level).any(), "simulated, with 95% interval", point),
        (level.any(), f"level: {unset}", Line2D([], [], color=_GREY, **_LEVEL)),
        (rows["low"].notna().any(), "range that the data leave open", Patch(color=_GREY, **_RANGE)),
        (rows["told"].eq("reservoir").any(), naming.TOLD_NOTE, Line2D([], [], linestyle="none")),
    ]
    return {text: sample for present, text, sample in kinds if present}


def _shows_limits(figure: Arrangement) -> bool:
    return figure.y == "scaled_regret" and figure.x.column == "horizon"
