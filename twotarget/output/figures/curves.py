"""Results against the horizon or any parameter, in a panel for each reservoir or opponent."""

from string import ascii_lowercase

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from twotarget.output import results
from twotarget.output.figures import marks, scales
from twotarget.output.figures.arrangement import Arrangement, arrange
from twotarget.output.figures.marks import Legend
from twotarget.output.figures.style import literal, new_figure
from twotarget.output.parameters import HORIZON

MAX_PANELS = 12


def plot(table: pd.DataFrame, x: str | None = None, y: str | None = None) -> Figure:
    """The figure for a table of results, such as `twotarget.run` gives. Nothing is written.

    `x` is `horizon` or any parameter. By default it is the horizon or, if there is only one, the
    parameter that is swept. `y` is any value of the config key `plot`, by default `regret`.
    """
    arranged = arrange(results.complete(table), x, y or "regret")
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
        names: Legend = {}
        guides: Legend = {}
        first: dict[str, Axes] = {}
        for i, (title, panel, page) in enumerate(panels):
            twin = first.get(title)
            axes = figure.add_subplot(down, across, i + 1, sharex=twin, sharey=twin)
            first.setdefault(title, axes)
            letter = "" if alone else f"({ascii_lowercase[i]}) "
            heading = letter + literal(title, 44 if across > 1 else 76)
            size = "small" if across > 1 and len(heading) > 38 else mpl.rcParams["axes.titlesize"]
            axes.set_title(heading, loc="left", fontsize=size)
            for name in page:
                rows, style = panel[panel["series"] == name], arranged.styles[name]
                names[literal(name) + _slope(rows, arranged)] = marks.series(axes, rows, style)
                guides |= marks.guides(axes, rows, style, arranged)
            guides |= marks.bounds(axes, panel, arranged, alone)
        # Limits are set last, since panels that share them must all be full.
        for axes, (_, panel, _) in zip(figure.axes, panels, strict=True):
            scales.dress_x(axes, panel, arranged)
            scales.dress_y(axes, panel, arranged)
        names |= {text: Line2D([], [], linestyle="none") for text in arranged.omitted}
        _place_legend(figure, [names, marks.key(arranged), guides], across, down)
    return figure


def _slope(series: pd.DataFrame, figure: Arrangement) -> str:
    """Where theory gives a rate but no bound to draw, the fitted slope shows whether it is met."""
    series = series[(series["scaled_regret"] > 0) & series["bound"].isna()]
    if (figure.x, figure.y) != (HORIZON, "regret") or series["x"].nunique() < 2:
        return ""
    return f" (slope {np.polyfit(np.log(series['x']), np.log(series['y']), 1)[0]:.2f})"


def _place_legend(figure: Figure, parts: list[Legend], across: int, down: int) -> None:
    """Below the panels, in as many columns as fit."""
    texts, samples = zip(*(entry for part in parts for entry in part.items()), strict=True)
    width = max(6.4, 3.7 * across)
    columns = max(1, min(len(texts), int(width / (0.55 + 0.062 * max(map(len, texts))))))
    rows = -(-len(texts) // columns)
    figure.set_size_inches(width, (3.7 if across == 1 else 3.1) * down + 0.19 * rows + 0.1)
    figure.legend(samples, texts, loc="outside lower center", ncols=columns)
