"""The highest Gittins index, read from tables of one arm's stopping problem."""

import math
from typing import NamedTuple

from twotarget.arrays import Floats
from twotarget.compiled import inlined

RUNGS = 2
"""Values of H for each doubling. Rung r has the discount 1 − 1/H, with H = 2^(r/RUNGS)."""

PATIENCE = 1.4
"""H, over the pulls that are left, unless batches are few."""


class Tables(NamedTuple):
    """Each price is a schedule, and an arm's index is the highest that it passes."""

    prices: Floats
    """Rates of success, rising."""

    times: Floats
    leads: Floats
    """By rung, time and price: the successes that an arm needs, less price × time."""


def rungs_for(horizon: int) -> int:
    return round(RUNGS * math.log2(PATIENCE * horizon)) + 1


@inlined
def index(tables: Tables, rung: int, successes: float, pulls: float) -> float:
    """Linear between the tables' times and prices. At rung 0 it is the posterior mean."""
    prices, times, leads = tables
    stage, later = 0, len(times) - 1
    while later - stage > 1:
        middle = (stage + later) >> 1
        stage, later = (middle, later) if times[middle] <= pulls else (stage, middle)
    share = min((pulls - times[stage]) / (times[later] - times[stage]), 1.0)

    def spare(place: int) -> float:
        lead = (1 - share) * leads[rung, stage, place] + share * leads[rung, later, place]
        return successes - prices[place] * pulls - lead

    low, high = -1, len(prices)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if spare(middle) >= 0 else (low, middle)
    if low < 0 or high == len(prices):  # The prior has ruled it out, but its record still ranks it.
        return prices[max(low, 0)] + 1e-3 * spare(max(low, 0)) / (pulls + 1)
    return prices[low] + (prices[high] - prices[low]) * spare(low) / (spare(low) - spare(high))
