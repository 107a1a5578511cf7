"""The highest Gittins index, read from tables of one arm's stopping problem."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.pool import Pool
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


@dataclass(frozen=True, eq=False)
class Gittins(Pool):
    """A new arm competes with its own index, and loses ties, until the pool is used up."""

    tables: Tables
    horizon: int
    batch: int

    # Both formulas were fitted by simulation, on three Beta reservoirs and 3 to 500 batches.

    @property
    def patience(self) -> float:
        """With few batches, there is little time to follow up on an arm."""
        batches = self.horizon / self.batch
        return min(max(batches**0.3 / 4, 0.5), PATIENCE) if self.batch > 1 else PATIENCE

    @property
    def weight(self) -> float:
        """What a waiting pull counts for. With many batches, it pays to wait for its result."""
        return min(max((self.horizon / self.batch) ** 0.25, 1.0), 4.0)

    @cached_property
    def rung_ends(self) -> Ints:
        """The last pull of each rung. What a batch teaches serves only the pulls after it."""
        rungs = np.arange(1, len(self.tables.leads))
        least = np.maximum(np.ceil(2 ** ((rungs - 0.5) / RUNGS) / self.patience), 2).astype(
            np.int64
        )
        return np.append(NEVER, (self.horizon + 1 - least) // self.batch * self.batch)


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


@inlined
def hopeful(
    tables: Tables, rung: int, successes: float, known: float, mean: float, waiting: float
) -> float:
    """The index with waiting pulls counted at the posterior mean, which shrinks its bonus."""
    return index(tables, rung, successes + waiting * mean, known + waiting)
