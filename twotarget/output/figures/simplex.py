"""A game's cells, for two or three outcomes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from twotarget.errors import InputError
from twotarget.games.cells import corners
from twotarget.games.classify import Classification
from twotarget.output.figures.style import COLOURS, new_figure

_TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])


def draw(found: Classification) -> Figure:
    outcomes = found.game.outcomes
    if outcomes not in (2, 3):
        raise InputError(
            f"cells can be drawn for two or three outcomes, and this game has {outcomes}"
        )
    with new_figure(figsize=(6.6, 4)) as figure:
        _draw_cells(figure.add_subplot(), found)
        figure.legend(loc="outside right center", ncols=1 + found.game.actions // 22)
    return figure


def _draw_cells(axes: Axes, found: Classification) -> None:
    outcomes = found.game.outcomes
    axes.set_title(f"The game is {found.name}", loc="left")
    for action, kind in enumerate(found.cells.kinds):
        style = {"color": COLOURS[action % len(COLOURS)], "label": f"action {action + 1}: {kind}"}
        if (original := found.cells.original[action]) != action:
            axes.plot([], [], " ", label=f"action {action + 1}: a duplicate of {original + 1}")
        else:
            (_on_segment if outcomes == 2 else _on_triangle)(axes, found, action, style)
    if outcomes == 2:
        axes.set(
            xlabel="probability of outcome 2", ylabel="expected loss above each outcome's least"
        )
    else:
        axes.set_axis_off()
        axes.set_aspect("equal")
        for outcome, corner in enumerate(_TRIANGLE):
            offset = (0, 5 if outcome == 2 else -13)
            axes.annotate(
                f"outcome {outcome + 1}", corner, offset, textcoords="offset points", ha="center"
            )


def _on_segment(axes: Axes, found: Classification, action: int, style: dict[str, Any]) -> None:
    """The action's expected loss, drawn heavy where it is the least."""
    loss, cell = found.game.loss[action], corners(found.game, action)
    axes.plot([0, 1], loss, linewidth=1, **style)
    layer = 4 if found.cells.kinds[action] == "degenerate" else 3
    axes.plot(cell[:, 1], cell @ loss, "o-", color=style["color"], linewidth=4, zorder=layer)


def _on_triangle(axes: Axes, found: Classification, action: int, style: dict[str, Any]) -> None:
    cell = corners(found.game, action) @ _TRIANGLE
    if found.cells.kinds[action] == "Pareto optimal":
        axes.fill(*cell.T, alpha=0.45, linewidth=0, **style)
        x, y = cell.mean(axis=0)
        axes.text(x, y, str(action + 1), ha="center", va="center")
    else:
        axes.plot(*cell.T, "o-", linewidth=2.5, **style)
