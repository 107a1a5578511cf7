"""Gittins indices, by solving one arm's stopping problem at a ladder of prices."""

from functools import lru_cache

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.rules.gittins import RUNGS, Tables, rungs_for
from twotarget.bandit.tuning.lattice import Prices, grid, stages
from twotarget.bandit.tuning.stopping import sweep

PRICES = 160
GRAIN = 0.04


def frame(reservoir: Reservoir, horizon: int) -> tuple[Floats, Floats]:
    """The prices and times of the tables that serve a horizon."""
    reach = _reach(horizon)
    return reservoir.top - _gaps(reservoir, reach), stages(4 * reach, GRAIN)


def tables(reservoir: Reservoir, horizon: int) -> Tables:
    return Tables(
        *frame(reservoir, horizon), _leads(reservoir, _reach(horizon))[: rungs_for(horizon)]
    )


def _reach(horizon: int) -> int:
    """Horizons share the tables of the next power of 4."""
    return 4 ** max((horizon - 1).bit_length() + 1 >> 1, 1)


@lru_cache(maxsize=4)
def _leads(reservoir: Reservoir, reach: int) -> Floats:
    prices, times = frame(reservoir, reach)
    discounts = [Prices.discounted(times, 2 ** (r / RUNGS)) for r in range(rungs_for(reach))]
    needed = np.empty((len(discounts), len(times), len(prices)))
    for place, gap in enumerate(reservoir.top - prices):
        nodes = grid(sketch(reservoir), times, gap, deviations=5)
        found = [sweep(nodes, *d.times_value(gap * d.left[0]), 0.5)[2] for d in discounts]
        highest = nodes.lowest + nodes.spacing * (nodes.sizes - 1)
        needed[:, :, place] = np.clip(found, nodes.lowest - 3, highest + 3)
    np.maximum.accumulate(needed, axis=2, out=needed)  # Off the grid, extrapolation may dip.
    return (needed - times[:, None] * prices).astype(np.float32)


def _gaps(reservoir: Reservoir, reach: int) -> Floats:
    """Falling gaps, close together wherever the reservoir has mass, and towards its top."""
    nodes, least = reservoir.nodes(reach, 64), 0.01 / reach
    above = np.cumsum(np.exp(nodes.log_weight))
    widest = max(nodes.gap[np.searchsorted(above[:-1], 1 - 1e-6)], 1e-6)
    gaps = np.union1d(widest * np.geomspace(least, 1, 500), np.linspace(0, widest, 500)[1:])
    gaps = np.union1d(gaps, nodes.gap[(nodes.gap > gaps[0]) & (nodes.gap < widest)])
    share = np.interp(gaps, nodes.gap, above)
    place = np.log(np.maximum(share, least)) - np.log(np.maximum(1 - share, 1e-3)) / 2
    place += np.log(gaps) / 2 + 10 * np.arcsin(np.sqrt(np.minimum(1 - reservoir.top + gaps, 1)))
    return np.interp(np.linspace(place[-1], place[0], PRICES), place, gaps)
