"""Estimating the difference between two actions' losses from the symbols that actions show.

An estimator v for (a, b) has Σ_c v(c, Φ[c, i]) = L[a, i] − L[b, i] at every outcome i.
"""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linprog

from twotarget.arrays import Floats, Ints
from twotarget.games.cells import TOLERANCE
from twotarget.games.game import Game


def _signals(game: Game, actions: Iterable[int]) -> tuple[Ints, Floats]:
    """For each symbol of each action: that action, and which outcomes show the symbol."""
    pairs = [(c, symbol) for c in actions for symbol in np.unique(game.symbols[c])]
    owners, symbols = np.array(pairs).T
    return owners, (game.symbols[owners] == symbols[:, None]).astype(float)


def _closest(game: Game, a: int, b: int, signals: Floats) -> tuple[Floats, Floats]:
    """ℓ_a − ℓ_b scaled to a largest entry of 1, and the nearest vector that the signals span."""
    difference = game.loss[a] - game.loss[b]
    difference /= np.abs(difference).max()
    return difference, signals.T @ np.linalg.lstsq(signals.T, difference, rcond=1e-10)[0]


def observable(game: Game, a: int, b: int, actions: Iterable[int]) -> bool:
    """Whether an estimator exists that uses only these actions."""
    signals = np.unique(_signals(game, actions)[1].astype(bool), axis=0).astype(float)
    difference, closest = _closest(game, a, b, signals)
    return bool(np.abs(difference - closest).max() <= TOLERANCE)


def estimator(game: Game, a: int, b: int, actions: Iterable[int]) -> Floats:
    """The estimator of least largest entry, as v(c, Φ[c, i]) by action c and outcome i."""
    owners, signals = _signals(game, actions)
    # Stretch the target as far as entries within [−1, 1] can follow it.
    result = linprog(
        np.append(np.zeros(len(signals)), -1),
        A_eq=np.column_stack([signals.T, -_closest(game, a, b, signals)[1]]),
        b_eq=np.zeros(game.outcomes),
        bounds=[(-1, 1)] * len(signals) + [(0, None)],
    )
    values = result.x[:-1] / result.x[-1] * np.abs(game.loss[a] - game.loss[b]).max()
    table = np.zeros_like(game.loss)
    np.add.at(table, owners, values[:, None] * signals)
    return table
