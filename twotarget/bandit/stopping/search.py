"""Search for the best schedule for a reservoir and horizon. It needs no tail.

1. Solve one arm's stopping problem, where a drop with k pulls left costs V·(k/n)^e. V is the cost
   at which a new arm breaks even, and e comes from doing the same at a quarter of the horizon.
2. Where the horizon is short enough to evaluate schedules exactly, improve on that by policy
   iteration, and keep the best schedule seen.
"""

import math
from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.exact import lifetime, renewal
from twotarget.bandit.exact.routes import MAX_RENEWAL_HORIZON
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping.backward import Costs
from twotarget.bandit.stopping.grid import grid_around
from twotarget.bandit.stopping.solver import FINE, ROUGH, all_alike, best_rule, for_horizon

# These three keep a search to a few seconds, and were chosen by trial.
MAX_ROUNDS = 25
PULL_BUDGET = 3 * 10**6
"""Rounds of improvement times the horizon."""

STATE_BUDGET = 6e9
"""The states that the exact engine may need for a schedule, and for all rounds together."""

LEAST_EXPONENT = 0.02
"""With an atom at the top e tends to 0, where a drop would cost as much last as first. By trial."""

SETTLED = 1e-6
"""A round that changes the regret by less than this share is the last."""

SIMULATED = FINE._replace(growth=4 * FINE.growth)
"""For horizons that are only simulated. Each stage may become a test, for which every run pays."""


@dataclass(frozen=True)
class Evaluation:
    """A schedule, played for every horizon up to n."""

    schedule: Schedule
    starts: Floats
    """The chance that a new arm starts after 0, …, n − 1 pulls."""

    regrets: Floats
    """The regret in 1, …, n pulls."""

    @classmethod
    def of(cls, schedule: Schedule, reservoir: Reservoir, horizon: int) -> Evaluation:
        life = lifetime.lifetime(schedule.within(horizon), reservoir)
        starts = renewal.starts(life.dropped, horizon)
        regrets = renewal.convolve(starts, renewal.regret_within(life, horizon), 0, horizon)
        return cls(schedule, starts, regrets)

    @property
    def regret(self) -> float:
        return float(self.regrets[-1])


def tune(reservoir: Reservoir, horizon: int) -> Schedule:
    """The best schedule found."""
    reservoir = sketch(reservoir)
    if horizon < 2 or all_alike(reservoir):
        return Schedule([])
    exponent, guess = _growth_of_regret(reservoir, horizon)
    evaluable = horizon <= MAX_RENEWAL_HORIZON
    accuracy = FINE if evaluable else SIMULATED
    found = for_horizon(reservoir, horizon, exponent, accuracy, guess, last_stage=horizon - 1)
    schedule = found.schedule()

    # Late tests can put the exact regret out of reach. Its work grows as the last one's time^1.5.
    if evaluable and (excess := lifetime.work(schedule) / STATE_BUDGET) > 1:
        last_stage = int(schedule.deadlines[-1] / excess ** (2 / 3))
        found = for_horizon(reservoir, horizon, exponent, FINE, found.cost, last_stage)
        schedule = found.schedule()

    affordable = min(PULL_BUDGET // horizon, STATE_BUDGET // (lifetime.work(schedule) + 1))
    if (rounds := int(min(MAX_ROUNDS, affordable - 1))) < 1:
        return schedule
    start = Evaluation.of(schedule, reservoir, horizon)
    return _improve(start, found.times, reservoir, rounds).schedule


def _growth_of_regret(reservoir: Reservoir, horizon: int) -> tuple[float, float]:
    """Roughly the e and V for which k pulls have a regret of V·(k/n)^e."""

    def regret_in(pulls: int, exponent: float, guess: float) -> float:
        return for_horizon(reservoir, pulls, exponent, ROUGH, guess, max(pulls - 1, 1)).cost

    # Each of the two depends on the other, so start from the uniform reservoir's e, and repeat.
    exponent, regret, earlier = 0.5, math.inf, max(horizon // 4, 1)
    for _ in range(2):
        regret = regret_in(horizon, exponent, regret)
        growth = regret / regret_in(earlier, exponent, regret)
        exponent = min(max(math.log(growth, horizon / earlier), LEAST_EXPONENT), 1)
    return exponent, regret


def _improve(current: Evaluation, times: Floats, reservoir: Reservoir, rounds: int) -> Evaluation:
    """Policy iteration: let a drop cost the present schedule's own regret in the pulls left.

    One schedule serves every arm, so both costs are summed over the times at which arms start.
    """
    n, best, seen = len(current.starts), current, [current.schedule]
    remaining = n - 1 - times.astype(np.intp)
    for _ in range(rounds):
        left = np.cumsum(np.cumsum(current.starts))[remaining]
        drop = renewal.convolve(current.starts, current.regrets, 0, n)[remaining]
        grid = grid_around(reservoir, times, drop / left, FINE.deviations)
        schedule = best_rule(grid, Costs(left, drop, np.ones(len(times))), FINE).schedule()
        if schedule in seen:
            break
        seen.append(schedule)
        previous, current = current, Evaluation.of(schedule, reservoir, n)
        best = min(best, current, key=lambda evaluation: evaluation.regret)
        if abs(current.regret - previous.regret) <= SETTLED * best.regret:
            break
    return best
