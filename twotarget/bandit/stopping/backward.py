"""When to drop an arm: optimal stopping, by backward induction through the arm's pulls.

Keeping an arm for good costs `left` times its gap, and dropping it costs `drop`. Both fall from
stage to stage, by Δleft and Δdrop. So going on for one more stage, and stopping as well as possible
afterwards, has this advantage over a drop:

    A = Δdrop − gap·Δleft + E[max(0, A at the next stage)].

The arm is dropped where A is negative. The part of A that comes from Δdrop is called its saving.
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.stopping.grid import Grid
from twotarget.bandit.stopping.steps import ADVANTAGE, GAP, ROWS, SAVED, Span, Stage, expect
from twotarget.compiled import compiled_in_place, inlined

MIN_CONVEXITY = 0.99
"""Two rises whose ratio is nearer to 1 than this are taken as a straight line."""


class Costs(NamedTuple):
    """What the two choices cost, at each stage."""

    left: Floats
    """The pulls that an arm gets if it is kept for good."""

    drop: Floats
    discount: Floats
    """What a cost at the next stage is worth at this one."""

    @classmethod
    def finite(cls, times: Floats, horizon: int, exponent: float) -> Costs:
        """With k of n pulls left, a drop costs (k/n)^exponent."""
        left = horizon - times
        return cls(left, (left / horizon) ** exponent, np.ones(len(times)))

    @classmethod
    def discounted(cls, times: Floats, effective_horizon: float) -> Costs:
        """Each pull counts 1 − 1/H times as much as the one before, and a drop costs 1."""
        ones, pulls = np.ones(len(times)), np.diff(times, append=np.inf)
        return cls(effective_horizon * ones, ones, (1 - 1 / effective_horizon) ** pulls)

    def scaled(self, factor: float) -> Costs:
        """The same, with every drop so many times as costly."""
        return self._replace(drop=factor * self.drop)


class Sweep(NamedTuple):
    advantage: float
    saved: float
    """A new arm's A, and its saving."""

    boundary: Floats
    """At each stage, the successes at which A is 0. It may be off the grid, or infinite."""


def sweep(grid: Grid, costs: Costs, foresight: float, precise: bool) -> Sweep:
    """Go through the stages from the last to the first.

    A real arm can be dropped in the middle of a long stage. To allow for that, it pays for a share
    of the stage past the first pull, its `foresight`, only if the stage goes well enough. A share
    of 1 errs in the arm's favour, 0 errs against it, and 1/2 is nearest to the truth.
    """
    boundary, rows = np.zeros(len(grid.times)), np.zeros((2, ROWS, grid.sizes.max() + 1))
    return Sweep(*_sweep(grid, costs, foresight, precise, boundary, *rows), boundary)


@compiled_in_place
def _sweep(
    grid: Grid,
    costs: Costs,
    foresight: float,
    precise: bool,
    boundary: Floats,
    values: Floats,
    later: Floats,
) -> tuple[float, float]:
    """`values` and `later` take turns to hold a stage."""
    (left, drop, discount), count = costs, len(grid.times)
    anchor, unread = len(grid.anchors) - 1, len(grid.anchor_gaps)
    then = _stage(grid, count - 1)
    for k in range(count - 1, -1, -1):
        now, staying, played, saved = _stage(grid, k), Span(0, -1), 0.0, 0.0
        if k < count - 1:
            played = left[k] - discount[k] * left[k + 1]
            saved = drop[k] - discount[k] * drop[k + 1]
            pulls = then.time - now.time
            deferred = foresight * (pulls - 1) / pulls
            _stop_or_pay(later, then.size, discount[k], deferred * played, deferred * saved)
            played, saved = (1 - deferred) * played, (1 - deferred) * saved
            staying = expect(now, then, precise, values, later)
            _fill_end_gaps(values, now, staying)
        if anchor >= 0 and grid.anchors[anchor] == k:
            anchor, unread = anchor - 1, unread - now.size
            for j in range(now.size):
                values[GAP, j] = grid.anchor_gaps[unread + j]

        for j in range(now.size):
            if staying.first <= j <= staying.last:
                values[ADVANTAGE, j] += saved - played * values[GAP, j]
                values[SAVED, j] += saved
            else:  # It is about to leave the grid, so it is either dropped now or kept for good.
                values[ADVANTAGE, j], values[SAVED, j] = drop[k] - left[k] * values[GAP, j], drop[k]
                if j and values[ADVANTAGE, j] < values[ADVANTAGE, j - 1]:  # A success never harms.
                    values[ADVANTAGE, j] = values[ADVANTAGE, j - 1]
                    values[SAVED, j] = values[SAVED, j - 1]
        boundary[k] = now.lowest + now.spacing * _zero_crossing(values[ADVANTAGE], now.size)
        values, later, then = later, values, now
    return later[ADVANTAGE, 0], later[SAVED, 0]


@inlined
def _stage(grid: Grid, k: int) -> Stage:
    return Stage(
        grid.times[k],
        grid.lowest[k],
        grid.spacing[k],
        grid.sizes[k],
        grid.lowest_gaps[k],
        grid.highest_gaps[k],
        grid.top,
    )


@inlined
def _stop_or_pay(values: Floats, size: int, discount: float, played: float, saved: float) -> None:
    """Take max(0, A), add the deferred part of the stage that led here, and stop again if < 0."""
    for j in range(size):
        kept = discount if values[ADVANTAGE, j] >= 0 else 0.0
        advantage = kept * values[ADVANTAGE, j] + saved - played * values[GAP, j]
        values[SAVED, j] = kept * values[SAVED, j] + saved if advantage >= 0 else 0.0
        values[ADVANTAGE, j] = max(advantage, 0.0)


@inlined
def _fill_end_gaps(values: Floats, stage: Stage, staying: Span) -> None:
    """The gaps at the two ends are known. Interpolate from there to the nodes that stay."""
    low, high, end = stage.lowest_gap, stage.highest_gap, stage.size - 1
    values[GAP, 0], values[GAP, end] = low, high
    first, last = staying if staying.first <= staying.last else Span(0, 0)
    for j in range(1, first):
        values[GAP, j] = low + (values[GAP, first] - low) * j / first
    for j in range(last + 1, end):
        values[GAP, j] = high + (values[GAP, last] - high) * (end - j) / (end - last)


@inlined
def _zero_crossing(advantages: Floats, size: int) -> float:
    """Where A rises through 0, in nodes: between two of them, or extrapolated beyond the grid."""
    if size < 2:  # A new arm has no successes, so this is negative just if it is worth a pull.
        return -advantages[0]
    j = 0
    while j < size - 2 and advantages[j + 1] < 0:
        j += 1
    below, above = advantages[j], advantages[j + 1]
    if above <= below:
        return -np.inf if below >= 0 else np.inf
    rise = above - below
    if j and below < 0 <= above and 0 < below - advantages[j - 1] < MIN_CONVEXITY * rise:
        growth = rise / (below - advantages[j - 1])  # A is convex, so follow an exponential.
        return j + math.log1p(-below / rise * (growth - 1)) / math.log(growth)
    return j - below / rise
