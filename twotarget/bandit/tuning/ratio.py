"""The least regret of any policy.

Let ε be the least ratio of expected regret to expected pulls, over all rules for stopping one arm
within n pulls. Whatever a policy does, each arm that it tries is stopped by such a rule, so its
regret is at least n·ε.
"""

import math

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.tuning.lattice import EXACT, FINE, ROUGH, Prices, balance, stages

MAX_EXACT = 20_000
"""Beyond this, pulls are taken in stages. The arm is shown each stage's results before it pays for
them, so that the answer errs downwards, as a bound must."""

MARGIN = 1e-4
"""Taken off as well, for the grid's own error. That has not been seen above a tenth of this."""


def _balanced(reservoir: Reservoir, n: int, grain: float, value: float, **accuracy: float) -> float:
    times = stages(n, grain)
    return balance(reservoir, times, Prices.finite(times, n, 1), value, **accuracy).value


def rough_bound(reservoir: Reservoir, horizon: int) -> float:
    """To about a percent."""
    if reservoir.mean_gap() < 1e-15:
        return 0
    return _balanced(sketch(reservoir), horizon, ROUGH, math.inf, tolerance=1e-3)


def least_regret(reservoir: Reservoir, horizon: int) -> float:
    if not (rough := rough_bound(reservoir, horizon)):
        return 0
    if horizon <= MAX_EXACT:
        return _balanced(
            reservoir, horizon, EXACT, rough, tolerance=1e-6, foresight=1, deviations=8
        )
    regret = _balanced(sketch(reservoir, 12), horizon, FINE, rough, tolerance=1e-4, foresight=1)
    return regret - MARGIN * min(regret, horizon * reservoir.top - regret)
