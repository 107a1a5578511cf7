"""Regret against the horizon or against m: a panel for each reservoir, or for each opponent.

Exact values are lines, and simulated ones are points with their 95% intervals.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from twotarget.errors import InputError
from twotarget.output.figures import quantities
from twotarget.output.figures.series import named, styles_for
from twotarget.output.figures.style import literal

MAX_PANELS = 12

Legend = dict[str, Line2D]


def draw(results: pd.DataFrame, x: str, y: str) -> Figure:
    if x not in ("horizon", "m") or y not in quantities.NAMES:
        raise InputError(f"{y} against {x} cannot be drawn; choose with --x and --y")
    rows = quantities.measure(results, y).dropna(subset=[x, "y"])
    if rows.empty:
        raise InputError(f"no row has values for both {x} and {y}")
    rows = named(rows, x).assign(x=rows[x].astype(float))
    panels = list(rows.groupby("panel", sort=False))
    figure = Figure()
    if len(panels) > MAX_PANELS:
        figure.suptitle(f"The first {MAX_PANELS} of {len(panels)} panels")
        panels = panels[:MAX_PANELS]
    across = 2 if len(panels) == 4 else min(len(panels), 3)
    down = -(-len(panels) // across)
    styles = styles_for(rows, ordered=x == "m")

    legend: Legend = {}
    guides: Legend = {}
    for number, (title, panel) in enumerate(panels):
        axes = figure.add_subplot(down, across, number + 1)
        letter = f"({'abcdefghijkl'[number]}) " if len(panels) > 1 else ""
        axes.set_title(letter + literal(str(title), 44 if across > 1 else 76), loc="left")
        for name, series in panel.groupby("series", sort=False):
            if name in styles:
                slope = quantities.slope_note(series) if "game" in rows and y == "regret" else ""
                label = literal(str(name)) + slope
                legend[label] = _series(axes, series.sort_values("x"), styles[name])
                guides |= _marks(axes, series, styles[name], x, y)
        guides |= _bounds(axes, panel, y, len(panels) == 1) if x == "horizon" else {}
        _dress(axes, panel, x, y)

    if lacking := len(results) - len(rows):
        legend[f"{lacking} rows without {x} or {y} not shown"] = Line2D([], [], linestyle="none")
    if (hidden := rows["series"].nunique() - len(styles)) > 0:
        legend[f"{hidden} more series not shown"] = Line2D([], [], linestyle="none")
    _place_legend(figure, legend | _method_key(rows) | guides, across, down)
    return figure


def _series(axes: Axes, series: pd.DataFrame, style: dict[str, Any]) -> Line2D:
    exact, sampled = (series[series["method"] == method] for method in ("exact", "simulate"))
    # Where no exact value exists, the line goes through the simulated one.
    line = pd.concat([exact, sampled]).drop_duplicates("x").sort_values("x")
    axes.plot(line["x"], line["y"], color=style["color"], linewidth=None if len(exact) else 0.7)
    alone = exact[~exact["x"].isin(sampled["x"])][:: len(exact) // 24 + 1]
    axes.plot(alone["x"], alone["y"], linestyle="none", markersize=3, **style)
    if len(sampled):
        axes.errorbar(
            sampled["x"],
            sampled["y"],
            sampled["error"].fillna(0),
            linestyle="none",
            markerfacecolor="none",
            markeredgewidth=0.9,
            elinewidth=0.9,
            capsize=2,
            **style,
        )
    face, width = "none" if len(sampled) else None, None if len(exact) else 0.7
    return Line2D([], [], markerfacecolor=face, linewidth=width, **style)


def _marks(axes: Axes, series: pd.DataFrame, style: dict[str, Any], x: str, y: str) -> Legend:
    """A sweep's best m, or the limit that theory gives a series."""
    if x == "m":
        best = series.loc[series["regret"].idxmin()]
        ring: dict[str, Any] = {"marker": "o", "markersize": 10, "markerfacecolor": "none"}
        return {"best m": axes.plot(best["x"], best["y"], "k", linestyle="none", **ring)[0]}
    if y != "scaled_regret" or series["limit"].isna().all() or series["bound"].isna().all():
        return {}
    axes.axhline(series["limit"].iloc[0], color=style["color"], linestyle=":", linewidth=1)
    return {"each policy's limit": Line2D([], [], color="0.3", linestyle=":", linewidth=1)}


def _bounds(axes: Axes, panel: pd.DataFrame, y: str, alone: bool) -> Legend:
    """A panel that is `alone` can have its constants in the legend."""
    guides = {}
    bound = panel.dropna(subset="bound").drop_duplicates("x").sort_values("x")
    if len(bound):
        [line] = axes.plot(bound["x"], bound["bound"], "k--", linewidth=1)
        value = f": {bound['bound'].iloc[0]:.4g}" if y == "scaled_regret" and alone else ""
        guides[f"lower bound on regret (asymptotic){value}"] = line
    if y == "scaled_regret" and (level := panel["anytime_limit"].max()) > 0:
        line = axes.axhline(level, color="0.3", linestyle="-.", linewidth=1)
        guides["anytime limit as m grows" + f": {level:.4g}" * alone] = line
    return guides


def _dress(axes: Axes, panel: pd.DataFrame, x: str, y: str) -> None:
    axes.set_ylabel(quantities.axis_label(panel, y))
    axes.set_xlabel("horizon $n$" if x == "horizon" else "$m$")
    if x == "horizon" or panel["x"].max() > 20 * panel["x"].min():
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if y == "excess":
        axes.yaxis.set_major_formatter(_percent)
    if y in ("regret", "successes", "arms") and panel["y"].max() > 10 * panel["y"].min() > 0:
        axes.set_yscale("log")
    elif y == "excess" and panel["y"].max() > 2:
        axes.set_yscale("symlog", linthresh=0.1, linscale=0.5)
        ticks = np.outer(10.0 ** np.arange(-1, 4), [1, 2, 5]).ravel()
        axes.set_yticks([0, *ticks[ticks < 1.1 * panel["y"].max()]])
        axes.yaxis.set_major_formatter(_percent)
        axes.set_ylim(min(panel["y"].min(), 0) - 0.02, 1.4 * panel["y"].max())
    elif y in ("failure_rate", "successes"):
        axes.set_ylim(bottom=0)


def _percent(share: float, position: float) -> str:
    return f"{100 * share:,.6g}%"


def _method_key(rows: pd.DataFrame) -> Legend:
    key = {
        "exact": ("exact", Line2D([], [], color="0.3")),
        "simulate": (
            "simulated, with 95% interval",
            Line2D([], [], color="0.3", linestyle="none", marker="o", markerfacecolor="none"),
        ),
    }
    return dict(key[method] for method in key if (rows["method"] == method).any())


def _place_legend(figure: Figure, legend: Legend, across: int, down: int) -> None:
    """Below the panels, in as many columns as fit."""
    width = max(6.4, 3.7 * across)
    columns = max(1, min(len(legend), int(width / (0.55 + 0.062 * max(map(len, legend))))))
    rows = -(-len(legend) // columns)
    figure.set_size_inches(width, (3.7 if across == 1 else 3.1) * down + 0.19 * rows + 0.1)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=columns)
