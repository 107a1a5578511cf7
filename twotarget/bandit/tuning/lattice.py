"""One arm's stopping problem, on a grid whose size grows with the logarithm of the horizon.

Stages are single pulls at first, and then a share `grain` apart. Nodes cover the successes that an
arm at the threshold could have. Any arm far from those is clearly worth keeping, or clearly not.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.tuning.stopping import Grid, sweep

ROUGH, FINE, EXACT = 0.02, 0.001, 0.0
"""Grains."""

MAX_STEPS = 100


class Prices(NamedTuple):
    """By stage: what keeping the arm costs for each unit of its gap, and what a drop costs."""

    left: Floats
    drop: Floats
    carry: Floats
    """What the next stage's units are worth in this one's."""

    @classmethod
    def finite(cls, times: Floats, horizon: int, exponent: float) -> "Prices":
        """With k pulls left, a drop costs (k/n)^exponent."""
        left = horizon - times
        return cls(left, (left / horizon) ** exponent, np.ones(len(times)))

    @classmethod
    def discounted(cls, times: Floats, lifetime: float) -> "Prices":
        """Pull t is worth (1 − 1/H)^t, and a drop costs that."""
        ones, strides = np.ones(len(times)), np.diff(times, append=np.inf)
        return cls(lifetime * ones, ones, (1 - 1 / lifetime) ** strides)

    def times_value(self, value: float) -> "Prices":
        return self._replace(drop=value * self.drop)


@lru_cache(maxsize=8)
def stages(until: int, grain: float) -> Floats:
    """Those of a longer run begin with those of a shorter, short of its last."""
    single = min(math.ceil(2 / grain), until) if grain else until
    count = math.ceil(math.log(until / single) / math.log1p(grain)) if until > single else 0
    strided = np.floor(single * (1 + grain) ** np.arange(count))
    return np.concatenate(
        [np.arange(single), strided[strided * (1 + grain / 2) < until], [until]]
    ).astype(float)


def grid(
    reservoir: Reservoir, times: Floats, threshold: Floats | float, deviations: float = 6
) -> Grid:
    """Nodes within so many standard deviations of an arm whose gap is `threshold`."""
    rate = np.clip(reservoir.top - threshold + 0 * times, 0, 1)
    variance = rate * (1 - rate)
    reach = deviations * (np.sqrt(times * variance) + deviations / 4)
    lowest = np.maximum(np.floor(rate * times - reach), 0)
    span = np.minimum(np.ceil(rate * times + reach), times) - lowest
    # Three nodes match a normal step best if they are √3 of its deviations apart.
    pulls = np.diff(times, prepend=0)
    wanted = np.maximum(np.sqrt(3 * pulls * variance), 1)
    sizes = (span / wanted).astype(np.int64) + 1
    spacing = np.where(wanted > 1, span / np.maximum(sizes - 1, 1), 1)

    def gaps(pulls: Floats, successes: Floats) -> Floats:
        return reservoir.expected_gap(pulls, np.maximum(pulls - successes, 0))  # type: ignore[arg-type]

    # Gaps that are carried back go wrong in two ways. The small errors of long stages add up, and
    # an atom whose posterior weight has rounded to 0 never regains it. So rows are read afresh.
    epochs = np.log1p(times) // 0.15
    rows = np.flatnonzero(np.diff(epochs, prepend=-1) > 0)
    rows = np.union1d(rows, [len(times) - 1])
    stage = np.repeat(rows, sizes[rows])
    place = np.arange(len(stage)) - np.repeat(np.cumsum(sizes[rows]) - sizes[rows], sizes[rows])
    row_gaps = gaps(times[stage], lowest[stage] + spacing[stage] * place)
    edges = np.array([gaps(times, lowest), gaps(times, lowest + span)])
    return Grid(times, lowest, spacing, sizes, edges, rows, row_gaps, reservoir.top)


@dataclass(frozen=True)
class Solution:
    value: float
    """The factor on the cost of a drop."""

    times: Floats
    boundary: Floats
    """At each time, an arm with fewer successes is dropped."""

    def schedule(self) -> Schedule:
        """At each time, the best state that is dropped is one success short of a target."""
        targets = np.ceil(np.clip(self.boundary, 0, self.times))
        return Schedule.of(self.times + 1 - targets, targets)


def solve(nodes: Grid, prices: Prices, foresight: float = 0.5) -> tuple[float, Solution]:
    """The factor on the cost of a drop at which this solution makes a new arm worth just that."""
    gain, slope, boundary = sweep(nodes, *prices, foresight)
    highest = nodes.lowest + nodes.spacing * (nodes.sizes - 1)
    boundary = np.where(boundary > nodes.lowest, np.minimum(boundary, highest + 1), nodes.lowest)
    boundary[(boundary <= nodes.lowest) & (nodes.lowest > 0)] = -np.inf  # Nothing is known below.
    return 1 - gain / slope, Solution(float(prices.drop[0]), nodes.times, boundary)


def balance(
    reservoir: Reservoir,
    times: Floats,
    prices: Prices,
    value: float,
    tolerance: float,
    foresight: float = 0.5,
    deviations: float = 6,
) -> Solution:
    """Scale the cost of a drop, from `value`, until it is what a new arm is worth.

    Each step takes the worth of the last solution (Dinkelbach's method).
    """
    per_pull = prices.drop / np.maximum(prices.left, 1)
    most, centred = reservoir.mean_gap() / per_pull[0], -math.inf
    for _ in range(MAX_STEPS):
        value = min(value, most)
        # A grid serves until the threshold has moved by a standard deviation of its last stage.
        gap = value * per_pull[0]
        variance = max(reservoir.top - gap, 0) * (1 - reservoir.top + gap)
        if abs(value - centred) * per_pull[0] > math.sqrt(variance / times[-1]) + 1 / times[-1]:
            nodes, centred = grid(reservoir, times, value * per_pull, deviations), value
        factor, solution = solve(nodes, prices.times_value(value), foresight)
        # At low rates, what has to be right is the small part of a pull that is not regret.
        scale = min(1, reservoir.top / gap - 1) + 1e-3
        # From far above, each step would only halve the value.
        value *= min(max(factor**2 if factor < 0.6 else factor, 1e-3), 1 + scale / 4)
        if abs(factor - 1) <= tolerance * scale or value < 1e-12:
            break
    return Solution(value, times, solution.boundary)
