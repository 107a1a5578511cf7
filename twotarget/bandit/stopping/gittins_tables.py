"""The highest Gittins index, read from tables of one arm's stopping problem."""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.compiled import inlined

RUNGS = 2
"""Values of H for each doubling. Rung r has the discount 1 − 1/H, with H = 2^(r/RUNGS)."""

HORIZON_FACTOR = 1.4
"""H, over the pulls that are left, unless batches are few."""


class Tables(NamedTuple):
    """Each price is a schedule, and an arm's index is the highest that it passes."""

    prices: Floats
    """Rates of success, rising."""

    times: Floats
    """Numbers of pulls, rising."""

    leads: Floats
    """By rung, time and price: the successes that an arm needs, less price × time."""


def rungs_for(horizon: int) -> int:
    return round(RUNGS * math.log2(HORIZON_FACTOR * horizon)) + 1


@inlined
def index(tables: Tables, rung: int, successes: float, pulls: float) -> float:
    """The highest price that this record passes. At rung 0 it is the posterior mean.

    It is linear between the tables' times and prices, and between whole numbers of successes. A
    fraction of a success, as a waiting pull brings, must count for that fraction of the evidence.
    Held against the tables directly, it would be proof that the arm's mean is not 0.
    """
    prices, times, leads = tables
    stage, later = 0, len(times) - 1
    while later - stage > 1:
        middle = (stage + later) >> 1
        stage, later = (middle, later) if times[middle] <= pulls else (stage, middle)
    share = min((pulls - times[stage]) / (times[later] - times[stage]), 1.0)

    def spare(count: float, place: int) -> float:
        """The successes that an arm with this many has over what the price needs."""
        lead = (1 - share) * leads[rung, stage, place] + share * leads[rung, later, place]
        return count - prices[place] * pulls - lead

    # One whole count, or the two on either side. The second passes every price that the first does.
    count, low, total = np.floor(successes), -1, 0.0
    while count < successes + 1:
        high = len(prices)
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if spare(count, middle) >= 0 else (low, middle)
        over = spare(count, max(low, 0))
        if low < 0 or high == len(prices):  # The prior rules it out, but its record still ranks it.
            price = prices[max(low, 0)] + 1e-3 * over / (pulls + 1)
        else:
            price = prices[low] + (prices[high] - prices[low]) * over / (over - spare(count, high))
        total += (1 - abs(count - successes)) * price
        count += 1
    return total
