"""The yardstick: the least regret of any policy that never returns to an arm."""

from collections.abc import Sequence

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.exact.least import extend_optimal
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Curve

MAX_HORIZON = 30_000
BLOCK = 128


def least_regrets(reservoir: Reservoir, horizon: int) -> Floats:
    """V(0), V(1), …, at least as far as V(horizon).

    With k pulls left, an arm that has chance q of failing next is worth
    V_k(s, f) = min(V(k), gap + q·V_{k−1}(s, f + 1) + (1 − q)·V_{k−1}(s + 1, f)).
    """
    early_gaps = np.zeros((BLOCK, BLOCK))
    early_gaps[np.tril_indices(BLOCK)] = reservoir.expected_gap(*np.tril_indices(BLOCK))
    anchors = [_gaps(reservoir, 2**i - 1) for i in range((horizon + BLOCK).bit_length())]
    anchor_gaps = np.concatenate([[0], *anchors])
    least = np.zeros(horizon + BLOCK + 1)
    for known in range(0, horizon, BLOCK):
        last_gaps = _gaps(reservoir, known + BLOCK - 1)
        extend_optimal(least, known, last_gaps, anchor_gaps, early_gaps, 1 - reservoir.top)
    return least


def _gaps(reservoir: Reservoir, pulls: int) -> Floats:
    """The expected gap after so many pulls, for each number of failures."""
    return reservoir.expected_gap(np.full(pulls + 1, pulls), np.arange(pulls + 1))


def _regrets(reservoir: Reservoir, horizons: Sequence[int]) -> Floats:
    return np.maximum(least_regrets(reservoir, max(horizons))[list(horizons)], 0)


@policy("optimal", limit=lambda tail: tail.constant, yardstick=True)
def optimal() -> Curve:
    """The least regret of any policy that never returns to an arm; exact only."""
    return Curve(
        "optimal", _regrets, lambda horizon: 3e-10 * horizon**2.5, MAX_HORIZON, MAX_HORIZON
    )
