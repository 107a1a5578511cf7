"""Results against the horizon or any parameter, in a panel for each reservoir or opponent."""

from string import ascii_lowercase

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from twotarget.output import results
from twotarget.output.figures import lettering, marks, scales
from twotarget.output.figures.arrangement import Arrangement, arrange, side_by_side
from twotarget.output.figures.marks import Legend
from twotarget.output.figures.style import new_figure
from twotarget.output.parameters import HORIZON

MAX_PANELS = 24

# Sizes are in inches.
_Y_AXIS = 0.9
"""What a panel's y axis takes from the width of its title."""

_SAMPLE = 0.6
"""What a legend's entry takes besides its text."""

_TICK = 0.25
"""The least room for a name on the x axis."""

_LINE = 0.17


def plot(table: pd.DataFrame, x: str | None = None, y: str | None = None) -> Figure:
    """The figure for a table of results, such as `twotarget.run` gives. Nothing is written.

    `x` is `horizon`, `policy`, `reservoir` or any parameter. By default it is the horizon or, if
    there is only one, the parameter that is swept; with none, the policies stand side by side.
    `y` is any value of the config key `plot`. By default it is `regret` or,
    where good arms are so rare that regret would hide the differences, `successes`.
    """
    arranged = arrange(results.complete(table), x, y)
    panels = [
        (str(title), panel, page)
        for title, panel in arranged.rows.groupby("panel", sort=False)
        for page in arranged.pages(panel)
    ]
    with new_figure() as figure:
        if len(panels) > MAX_PANELS:
            figure.suptitle(f"The first {MAX_PANELS} of {len(panels)} panels")
            panels = panels[:MAX_PANELS]
        across = 2 if len(panels) == 4 else min(len(panels), 3)
        down, alone = -(-len(panels) // across), len(panels) == 1
        width = max(6.4, across * max(3.7, _Y_AXIS + _TICK * len(arranged.ticks)))
        room = width / across - _Y_AXIS
        names: Legend = {}
        guides: Legend = {}
        first: dict[str, Axes] = {}
        for i, (title, panel, page) in enumerate(panels):
            twin = first.get(title)
            shared = {"sharex": None if side_by_side(panel) else twin, "sharey": twin}
            axes = figure.add_subplot(down, across, i + 1, **shared)
            first.setdefault(title, axes)
            letter = "" if alone else f"({ascii_lowercase[i]}) "
            size = mpl.rcParams["axes.titlesize"]
            axes.set_title(lettering.wrapped(letter + title, room, size), loc="left")
            for name in page:
                rows, style = arranged.placed(panel, page, name), arranged.styles[name]
                names[name + _slope(rows, arranged)] = marks.series(
                    axes, rows, style, arranged.has_curves(panel)
                )
                guides |= marks.guides(axes, rows, style, arranged)
            guides |= marks.bounds(axes, panel, arranged, alone)
        # Limits are set last, since panels that share them must all be full.
        margins = [
            _dress(axes, panel, page, arranged, room)
            for axes, (_, panel, page) in zip(figure.axes, panels, strict=True)
        ]
        names |= {text: Line2D([], [], linestyle="none") for text in arranged.omitted}
        legend = _place_legend(figure, names | marks.key(arranged) | guides, width)
        extra = sum(max(margins[i : i + across]) for i in range(0, len(panels), across))
        figure.set_size_inches(width, (3.7 if across == 1 else 3.1) * down + extra + legend)
    return figure


def _slope(series: pd.DataFrame, figure: Arrangement) -> str:
    """Where theory gives a rate but no bound to draw, the fitted slope shows whether it is met."""
    series = series[(series["scaled_regret"] > 0) & series["bound"].isna()]
    if (figure.x, figure.y) != (HORIZON, "regret") or series["x"].nunique() < 2:
        return ""
    return f" (slope {np.polyfit(np.log(series['x']), np.log(series['y']), 1)[0]:.2f})"


def _dress(
    axes: Axes, panel: pd.DataFrame, page: list[str], figure: Arrangement, room: float
) -> float:
    """Label a panel's axes. Gives the height that its long title and names add to the usual."""
    scales.dress_y(axes, panel, figure)
    title = _LINE * axes.get_title("left").count("\n")
    if side_by_side(panel):
        return title + scales.name_places(axes, page, room)
    if figure.x.is_call:
        axes.set_xlabel(figure.x.name)
        return title + scales.name_places(axes, figure.ticks, room)
    scales.dress_x(axes, panel, figure)
    return title


def _place_legend(figure: Figure, entries: Legend, width: float) -> float:
    """Below the panels, in as many columns as fit. Gives its height."""
    size = mpl.rcParams["legend.fontsize"]
    texts = [lettering.wrapped(text, min(width - 2 * _SAMPLE, 5.2), size) for text in entries]
    column = _SAMPLE + max(lettering.width(text, size) for text in texts)
    columns = min(len(texts), int(width / column))
    figure.legend(entries.values(), texts, loc="outside lower center", ncols=columns)
    lines = np.array([1 + text.count("\n") for text in texts])
    return 0.1 + _LINE * max(part.sum() for part in np.array_split(lines, columns))
