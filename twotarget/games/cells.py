"""A game's cells: where in the simplex of outcome distributions each action is best."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.optimize import linprog

from twotarget.arrays import Floats
from twotarget.games.game import Game
from twotarget.progress import counted

TOLERANCE = 1e-7

Kind = Literal["Pareto optimal", "degenerate", "dominated"]


@dataclass(frozen=True)
class Neighbours:
    """Two Pareto optimal actions whose cells share a face."""

    a: int
    b: int
    between: dict[int, float]
    """N_ab: each action c with ℓ_c = α·ℓ_a + (1 − α)·ℓ_b, and its α."""

    centre: Floats
    """An outcome distribution inside the shared face."""


class Cells:
    """Each action's kind, the set A of distinct Pareto optimal actions, and the neighbours in A."""

    def __init__(self, game: Game, quiet: bool) -> None:
        # Scaling a column moves the cells but keeps their arrangement. Leaving out the actions that
        # lose at every outcome keeps one huge loss from pushing the others under the tolerance.
        beaten = (game.loss[:, None] > game.loss).all(axis=2).any(axis=1)
        scale = game.loss[~beaten].max(axis=0)
        self._scale = np.where(scale > 1e-12 * scale.max(), scale, scale.max() or 1)
        self._loss = loss = game.loss / self._scale
        same = np.abs(loss[:, None] - loss).max(axis=2) <= TOLERANCE
        self.original: list[int] = same.argmax(axis=1).tolist()
        """For each action, the first with the same losses."""

        self.kinds: list[Kind] = [
            "dominated" if beaten[a] else _kind(_margin(loss[~same[a] & ~beaten] - loss[a])[0])
            for a in range(game.actions)
        ]
        self.pareto = [
            a
            for a, kind in enumerate(self.kinds)
            if kind == "Pareto optimal" and self.original[a] == a
        ]
        candidates = counted("Finding neighbours", list(combinations(self.pareto, 2)), quiet)
        pairs = (self._neighbours(a, b) for a, b in candidates)
        self.neighbours = [pair for pair in pairs if pair]

    def _neighbours(self, a: int, b: int) -> Neighbours | None:
        loss, span = self._loss, self._loss[a] - self._loss[b]
        alpha = np.clip((loss - loss[b]) @ span / (span @ span), 0, 1)
        on_segment = np.abs(loss - loss[b] - alpha[:, None] * span).max(axis=1) <= TOLERANCE
        rivals = ~on_segment & (np.array(self.kinds) != "dominated")
        margin, point = _margin(np.vstack([loss[rivals] - loss[a], np.eye(len(span))]), span)
        if margin <= TOLERANCE:
            return None
        centre = point / self._scale
        between = {int(c): float(alpha[c]) for c in np.flatnonzero(on_segment)}
        return Neighbours(a, b, between, centre / centre.sum())


def _kind(margin: float) -> Kind:
    if abs(margin) <= TOLERANCE:
        return "degenerate"
    return "Pareto optimal" if margin > 0 else "dominated"


def _margin(rows: Floats, level: Floats | None = None) -> tuple[float, Floats]:
    """The greatest t ≤ 1 with rows·u ≥ t for a distribution u with level·u = 0, and that u."""
    outcomes = rows.shape[1]
    equalities = np.array([np.ones(outcomes)] + ([] if level is None else [level]))
    result = linprog(
        np.append(np.zeros(outcomes), -1),
        A_ub=np.column_stack([-rows, np.ones(len(rows))]),
        b_ub=np.zeros(len(rows)),
        A_eq=np.column_stack([equalities, np.zeros(len(equalities))]),
        b_eq=np.eye(len(equalities))[0],
        bounds=[(0, None)] * outcomes + [(None, 1)],
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    return (result.x[-1], result.x[:-1]) if result.success else (-np.inf, np.zeros(outcomes))


def corners(game: Game, action: int) -> Floats:
    """The corners of an action's cell, in order around it, for two or three outcomes."""
    points = np.eye(game.outcomes)
    for rival in game.loss:
        advantage = rival - game.loss[action]
        margins = points @ advantage / (np.abs(advantage).max() or 1)
        margins[np.abs(margins) <= TOLERANCE] = 0
        kept = []
        for i in range(len(points)):
            if margins[i - 1] * margins[i] < 0:
                share = margins[i] / (margins[i] - margins[i - 1])
                kept.append(points[i] + share * (points[i - 1] - points[i]))
            if margins[i] >= 0:
                kept.append(points[i])
        points = np.reshape(kept, (-1, game.outcomes))
    return points
