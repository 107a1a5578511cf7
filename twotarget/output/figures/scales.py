"""A panel's axes: their labels, scales and ticks."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from twotarget.limits import short
from twotarget.output import naming, quantities
from twotarget.output.figures import lettering
from twotarget.output.figures.arrangement import Arrangement
from twotarget.output.figures.lettering import literal
from twotarget.output.parameters import HORIZON

SLANT = 40
"""Of names that do not fit level under their ticks, in degrees."""


def name_places(axes: Axes, names: list[str], inches: float) -> float:
    """Write the names at 0, 1, 2 and so on of an x axis this wide. Gives the height they take."""
    size, count = mpl.rcParams["legend.fontsize"], max(len(names), 1)
    room = 0.9 * inches / count
    labels = [lettering.wrapped(name, room, size) for name in names]
    words = [word for name in names for word in name.split()]
    lines = 1 + max((label.count("\n") for label in labels), default=0)
    axes.set_xlim(-0.5, count - 0.5)
    axes.grid(False, axis="x")
    if lines <= 3 and all(lettering.width(word, size) <= room for word in words):
        axes.set_xticks(range(len(names)), labels, fontsize=size)
        return (lines - 1) * size / 60
    # Slanted names have room for as many lines as fit between two ticks.
    rise = np.sin(np.radians(SLANT))
    lines = min(max(int(inches / count * rise * 60 / size), 1), 3)
    labels = [
        lettering.wrapped(name, 2, size, 30 * lines) if lines > 1 else literal(name, 48)
        for name in names
    ]
    slanted: dict[str, Any] = {"rotation": SLANT, "rotation_mode": "anchor", "ha": "right"}
    axes.set_xticks(range(len(names)), labels, fontsize=size, **slanted)
    return rise * max(lettering.width(label, size) for label in labels)


def dress_x(axes: Axes, panel: pd.DataFrame, figure: Arrangement) -> None:
    name = figure.x.name
    symbol = (
        f"${name}$" if len(name) == 1 and name.isalpha() and name.isascii() else literal(name, 60)
    )
    axes.set_xlabel("horizon $n$" if figure.x == HORIZON else symbol)
    values = np.unique(panel["x"].dropna())
    positive = values[values > 0]
    if figure.ticks:
        labels = [literal(naming.count(tick), 16) for tick in figure.ticks]
        axes.set_xticks(range(len(labels)), labels)
    elif figure.x == HORIZON:
        axes.set_xscale("log")
    elif len(positive) and positive[-1] > 20 * positive[0]:
        if values[0] > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.5)
        # Label the values themselves, where they stand far enough apart.
        gaps = np.diff(np.log(positive))
        if gaps.min() > gaps.sum() / 10 and values[0] >= 0:
            axes.set_xticks(values, [short(value) for value in values])
            axes.set_xticks([], minor=True)
    elif (values % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def dress_y(axes: Axes, panel: pd.DataFrame, figure: Arrangement) -> None:
    y, least, most = figure.y, panel["y"].min(), panel["y"].max()
    axes.set_ylabel(quantities.description(panel, y) + " per pull" * figure.per_pull)
    counts = ["regret", "arms"] + ["successes"] * (figure.x.is_call and not figure.per_pull)
    if y in counts and most > 10 * least > 0:
        axes.set_yscale("log")
        if most < 300 * least:  # Powers of ten alone would be too few to read a value by.
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter(lambda value, position: short(value))
            axes.yaxis.set_minor_formatter(NullFormatter())
    elif y == "failure_rate" and figure.has_curves(panel):
        axes.set_ylim(bottom=0)
    elif y == "excess":
        if most > 2:
            axes.set_yscale("symlog", linthresh=0.1, linscale=0.5)
            ticks = np.outer(10.0 ** np.arange(-1, 4), [1, 2, 5]).ravel()
            axes.set_yticks([0, *ticks[ticks < 1.1 * most]])
            lowest = min((panel["y"] - panel["below"].fillna(0)).min(), 0)
            highest = (panel["y"] + panel["above"].fillna(0)).max()
            axes.set_ylim(1.2 * lowest - 0.02, 1.4 * highest)
        axes.yaxis.set_major_formatter(lambda share, position: f"{100 * share:,.6g}%")
