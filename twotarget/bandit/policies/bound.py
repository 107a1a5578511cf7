"""The yardstick for every policy. `twotarget.bandit.stopping.ratio` says why it holds."""

from collections.abc import Sequence

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Curve
from twotarget.bandit.stopping.ratio import MAX_EXACT, least_regret
from twotarget.limits import MAX_HORIZON_BY_RUNS


def _regrets(reservoir: Reservoir, horizons: Sequence[int]) -> Floats:
    return np.array([least_regret(reservoir, horizon) for horizon in horizons])


@policy("bound", limit=lambda tail: tail.constant, yardstick=True)
def bound() -> Curve:
    """A regret that no policy of any kind gets below, at any horizon; computed, never simulated."""
    return Curve(
        "bound", _regrets, lambda horizon: 0.3, MAX_HORIZON_BY_RUNS, MAX_EXACT, universal=True
    )
