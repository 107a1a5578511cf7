"""The cost of a drop at which a new arm just breaks even.

Dropping an arm means starting on a new one, so a drop should cost just what a new arm is expected
to. That is a fixed point, and Dinkelbach's method finds it: guess the cost, find the best stopping
rule for that guess, and take the cost at which that rule would break even as the next guess.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.tuning.backward import Costs, sweep
from twotarget.bandit.tuning.grid import Grid, grid_around, stages

MAX_STEPS = 100

NO_GAP = 1e-15
"""A mean gap below this is rounding: all the arms are alike."""

NO_COST = 1e-12
"""A cost so small that no more digits of it are sought."""

# The next three only steer the search, and were chosen by trial.
FAR_ABOVE = 0.6
"""A factor below this is squared. From far above, each plain step would only halve the cost."""

MAX_FALL = 1e-3
MAX_RISE = 0.25
"""From below, a plain step overshoots by far, and each long step needs a new grid."""


class Accuracy(NamedTuple):
    """Each caller's settings were chosen by trial, against a solution with every pull a stage."""

    growth: float
    """The share by which an arm's pulls grow from stage to stage, or 0 for every pull."""

    tolerance: float
    """The relative error in the cost at which the search stops."""

    foresight: float = 0.5
    """See `sweep`."""

    deviations: float = 6
    """How far the grid reaches, in standard deviations."""

    precise: bool = False
    """See `steps`. The cost needs it where good arms are rare, but the rule hardly changes."""


ROUGH = Accuracy(growth=0.02, tolerance=1e-3)
FINE = Accuracy(growth=0.001, tolerance=1e-5)


@dataclass(frozen=True)
class Solution:
    """A stopping rule."""

    cost: float
    """The cost of a drop, at the first stage, at which a new arm breaks even under this rule."""

    times: Floats
    boundary: Floats
    """At each of those times, an arm with fewer successes than this is dropped."""

    def schedule(self) -> Schedule:
        return schedule_of(self.times, self.boundary)


def schedule_of(times: Floats, boundary: Floats) -> Schedule:
    """At each time, the best record that is dropped is one success short of a target."""
    targets = np.ceil(np.clip(boundary, 0, times))
    return Schedule.of(times + 1 - targets, targets)


def all_alike(reservoir: Reservoir) -> bool:
    """Then no rule has any regret, and there is nothing to solve."""
    return reservoir.mean_gap() < NO_GAP


def best_rule(grid: Grid, costs: Costs, accuracy: Accuracy) -> Solution:
    """The best stopping rule at these costs."""
    found = sweep(grid, costs, accuracy.foresight, accuracy.precise)
    boundary = np.clip(found.boundary, grid.lowest, grid.highest + 1)
    # If every node is kept, nothing is known of the records below them. So they are kept too.
    boundary[(boundary == grid.lowest) & (grid.lowest > 0)] = -np.inf
    # The saving is in proportion to the cost of a drop, and the rest of the advantage is fixed.
    return Solution(costs.drop[0] * (1 - found.advantage / found.saved), grid.times, boundary)


def for_horizon(
    reservoir: Reservoir,
    horizon: int,
    exponent: float,
    accuracy: Accuracy,
    guess: float,
    last_stage: int,
) -> Solution:
    """Break even where a drop with k of n pulls left costs V·(k/n)^exponent."""
    times = stages(last_stage, accuracy.growth)
    return break_even(reservoir, times, Costs.finite(times, horizon, exponent), accuracy, guess)


def break_even(
    reservoir: Reservoir, times: Floats, costs: Costs, accuracy: Accuracy, guess: float
) -> Solution:
    """Scale the drops of `costs`, which start at 1, until a new arm breaks even.

    The guess may be infinite.
    """
    # An arm whose gap is known to be cost × this is only just worth keeping.
    gap_per_cost = costs.drop / np.maximum(costs.left, 1)
    never_dropping = reservoir.mean_gap() / gap_per_cost[0]
    cost, grid_gap = guess, -math.inf
    for _ in range(MAX_STEPS):
        cost = min(cost, never_dropping)
        gap = cost * gap_per_cost[0]
        # A grid serves until that gap has moved by a standard deviation of its last stage.
        variance = max(reservoir.top - gap, 0) * (1 - reservoir.top + gap)
        if abs(gap - grid_gap) > math.sqrt(variance / times[-1]) + 1 / times[-1]:
            grid = grid_around(reservoir, times, cost * gap_per_cost, accuracy.deviations)
            grid_gap = gap
        rule = best_rule(grid, costs.scaled(cost), accuracy)
        factor = rule.cost / cost
        # Where successes are rare, regret is nearly n·θ*, and what must be right is the rest.
        scale = min(1, reservoir.top / gap - 1) + 1e-3
        step = factor**2 if factor < FAR_ABOVE else factor
        cost *= min(max(step, MAX_FALL), 1 + MAX_RISE * scale)
        if abs(factor - 1) <= accuracy.tolerance * scale or cost < NO_COST:
            break
    return Solution(float(cost), times, rule.boundary)
