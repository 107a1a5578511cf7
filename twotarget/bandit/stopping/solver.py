"""The cost of a drop at which a new arm just breaks even.

Dropping an arm means starting on a new one, so a drop should cost just what a new arm is expected
to. That is a fixed point, and Dinkelbach's method finds it: guess the cost, find the best stopping
rule for that guess, and take the cost at which that rule would break even as the next guess.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping.backward import Costs, sweep
from twotarget.bandit.stopping.grid import Grid, grid_around, stages

MAX_STEPS = 100

NO_GAP = 1e-15
"""A mean gap below this is rounding: all the arms are alike."""

ROUNDING = 1e-15
"""No tolerance can be finer than this."""

NO_COST = 1e-12
"""A cost so small that no more digits of it are sought."""

# The next three only steer the search, and were chosen by trial.
FAR_ABOVE = 0.6
"""A factor below this is squared. From far above, each plain step would only halve the cost."""

MAX_FALL = 1e-3
MAX_RISE = 0.25
"""From below, a plain step overshoots by far, and each long step needs a new grid."""

LOOK_BELOW = 0.01
"""Small steps from above end the search only if a guess this much lower is too low. By trial.

They can mislead. If nearly all arms share one mean, a rule that keeps them for good breaks
even at almost exactly their gap, though far better rules may exist just below it.
"""


class Accuracy(NamedTuple):
    """Each caller's settings were chosen by trial, against a solution with every pull a stage."""

    growth: float
    """The share by which an arm's pulls grow from stage to stage, or 0 for every pull."""

    tolerance: float
    """How far from the truth the cost may be, as a share of it."""

    last_step: float = 0
    """How far the last guess may be, if that is further. The rule is right only for that guess."""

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
    """The best stopping rule for a guess at the cost of a drop. Costs are at the first stage."""

    guess: float
    advantage: float
    """A new arm's, at that guess. It is positive if the guess is too high."""

    cost: float
    """The cost at which a new arm breaks even under this rule. No guess above it is right."""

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
    guess = float(costs.drop[0])
    cost = guess * (1 - found.advantage / found.saved)
    return Solution(guess, found.advantage, cost, grid.times, boundary)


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
    too_low: Solution | None = None
    too_high, grid_gap = math.inf, -math.inf
    for _ in range(MAX_STEPS):
        guess = min(guess, never_dropping)
        gap = guess * gap_per_cost[0]
        # A grid serves until that gap has moved by a standard deviation of its last stage.
        variance = max(reservoir.top - gap, 0) * (1 - reservoir.top + gap)
        if abs(gap - grid_gap) > math.sqrt(variance / times[-1]) + 1 / times[-1]:
            grid = grid_around(reservoir, times, guess * gap_per_cost, accuracy.deviations)
            grid_gap = gap
        rule = best_rule(grid, costs.scaled(guess), accuracy)
        scale = _scale(reservoir.top, gap)
        allowed = guess * max(accuracy.tolerance * scale, ROUNDING)

        if rule.advantage <= 0:
            too_low = rule
            if min(rule.cost, never_dropping) - guess <= allowed:
                break
        else:
            too_high = guess
            if guess - rule.cost <= max(allowed, guess * accuracy.last_step * scale):
                lower = rule.cost * (1 - LOOK_BELOW * scale) - allowed
                if not too_low or too_low.guess < lower:
                    below = best_rule(grid, costs.scaled(lower), accuracy)
                    if below.advantage > 0:
                        guess, too_high = below.cost, lower
                        continue
                    too_low = below
                if rule.cost - _least_possible(too_low, rule) <= allowed:
                    break
        if rule.cost < NO_COST:
            break

        guess = _next_guess(rule, scale)
        if too_low and not too_low.guess < guess < too_high:  # Grids differ, so steps could cycle.
            guess = math.sqrt(too_low.guess * too_high)
            if too_high - too_low.guess <= allowed:
                break
    return replace(rule, cost=min(rule.cost, too_high, never_dropping))


def _next_guess(rule: Solution, scale: float) -> float:
    factor = rule.cost / rule.guess
    step = factor**2 if factor < FAR_ABOVE else factor
    return rule.guess * min(max(step, MAX_FALL), 1 + MAX_RISE * scale)


def _least_possible(too_low: Solution, too_high: Solution) -> float:
    """The advantage is convex in the cost, so it reaches 0 no sooner than its chord does."""
    share = too_low.advantage / (too_low.advantage - too_high.advantage)
    return too_low.guess + share * (too_high.guess - too_low.guess)


def _scale(top: float, gap: float) -> float:
    """The share of the regret that has to be right, give or take a thousandth.

    Where successes are rare, regret is nearly n·θ*, and what matters is the small rest.
    """
    successes_per_regret = max(top / gap - 1, 0)
    return min(successes_per_regret, 1) + min(successes_per_regret, 1e-3)
