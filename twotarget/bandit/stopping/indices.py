"""Gittins indices, by calibration.

Offer an arm the choice of retiring on a fixed rate of success, its price. Its index is the highest
price at which it would still go on. So one stopping problem for each price and discount gives the
successes that an arm needs to beat that price, and `gittins_tables.py` reads the index off those.
"""

from functools import lru_cache

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.stopping.backward import Costs, sweep
from twotarget.bandit.stopping.gittins_tables import RUNGS, Tables, rungs_for
from twotarget.bandit.stopping.grid import Grid, grid_around, stages

# These were chosen by trial, for tables that take about a second to make.
PRICES = 160
GROWTH, DEVIATIONS, FORESIGHT, PRECISE = 0.04, 5, 0.5, False
"""As in `solver.Accuracy`."""

FOLLOWED = 4
"""An arm is followed for so many times the longest horizon that its tables serve."""

OFF_GRID = 3
"""A boundary is trusted for so many successes beyond the grid."""


def frame(reservoir: Reservoir, horizon: int) -> tuple[Floats, Floats]:
    """The prices and times of the tables that serve a horizon."""
    longest = _longest_served(horizon)
    return reservoir.top - _price_gaps(reservoir, longest), stages(FOLLOWED * longest, GROWTH)


def tables(reservoir: Reservoir, horizon: int) -> Tables:
    leads = _leads(reservoir, _longest_served(horizon))
    return Tables(*frame(reservoir, horizon), leads[: rungs_for(horizon)])


def _longest_served(horizon: int) -> int:
    """Horizons share the tables of the next power of 4."""
    doublings = (horizon - 1).bit_length()
    return 4 ** max((doublings + 1) // 2, 1)


@lru_cache(maxsize=4)
def _leads(reservoir: Reservoir, horizon: int) -> Floats:
    """See `Tables.leads`. Taking off price × time leaves numbers that single precision can hold."""
    prices, times = frame(reservoir, horizon)
    effective_horizons = [2 ** (rung / RUNGS) for rung in range(rungs_for(horizon))]
    rungs = [(h, Costs.discounted(times, h)) for h in effective_horizons]
    needed = np.empty((len(rungs), len(times), len(prices)))
    for place, gap in enumerate(reservoir.top - prices):
        grid = grid_around(sketch(reservoir), times, gap, DEVIATIONS)
        # To retire is to have this gap for good.
        found = [sweep(grid, costs.scaled(gap * h), FORESIGHT, PRECISE) for h, costs in rungs]
        needed[:, :, place] = np.clip([each.boundary for each in found], *_trusted(grid))
    # A higher price never needs fewer successes, though off the grid extrapolation may say so.
    np.maximum.accumulate(needed, axis=2, out=needed)
    return (needed - times[:, None] * prices).astype(np.float32)


def _trusted(grid: Grid) -> tuple[Floats, Floats]:
    """The least and the most successes that a price may be said to need, at each stage.

    Where the grid falls short of the very worst record, that record must still fail, and likewise
    the very best must pass. Those are all that an arm of mean 0 or 1 ever shows.
    """
    lowest, highest = grid.lowest, grid.highest
    least, most = lowest - OFF_GRID, highest + OFF_GRID
    above_the_worst = np.maximum(least, lowest / 2)
    below_the_best = np.minimum(most, (highest + grid.times) / 2)
    return (
        np.where(lowest > 0, above_the_worst, least),
        np.where(np.round(highest) < grid.times, below_the_best, most),
    )


def _price_gaps(reservoir: Reservoir, horizon: int) -> Floats:
    """θ* less each price, falling. Prices lie close together wherever indices must be told apart.

    They are evenly spaced on a scale that is a sum of four terms, with weights chosen by trial.
    """
    nodes = reservoir.nodes(horizon, 64)
    least = 0.01 / horizon  # A share of the arms, or of the widest gap, that no run would notice.
    share_above = np.cumsum(np.exp(nodes.log_weight))
    # The lowest price is the mean that only one arm in a million falls below.
    widest = max(nodes.gap[np.searchsorted(share_above[:-1], 1 - 1e-6)], 1e-6)
    gaps = np.union1d(widest * np.geomspace(least, 1, 500), np.linspace(0, widest, 500)[1:])
    gaps = np.union1d(gaps, nodes.gap[(nodes.gap > gaps[0]) & (nodes.gap < widest)])

    better = np.interp(gaps, nodes.gap, share_above)
    among_the_best = np.log(np.maximum(better, least))
    among_the_worst = -np.log(np.maximum(1 - better, 1e-3)) / 2
    near_the_top = np.log(gaps) / 2
    # A given number of pulls tells means apart equally well everywhere on the arcsine scale.
    distinguishable = 10 * np.arcsin(np.sqrt(np.minimum(1 - reservoir.top + gaps, 1)))
    scale = (among_the_best + among_the_worst) + (near_the_top + distinguishable)
    return np.interp(np.linspace(scale[-1], scale[0], PRICES), scale, gaps)
