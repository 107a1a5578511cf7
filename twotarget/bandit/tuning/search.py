"""Search for the best schedule for a reservoir and horizon. It needs no tail.

1. Solve one arm's stopping problem, valuing a drop with k pulls left at V·(k/n)^e. V is the value
   that the solution reproduces, and e comes from doing the same at a quarter of the horizon.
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
from twotarget.bandit.tuning.lattice import FINE, ROUGH, Prices, balance, grid, solve, stages

MAX_ROUNDS = 25
PULL_BUDGET = 3 * 10**6
"""Rounds of improvement times the horizon."""

STATE_BUDGET = 6e9
"""The states that the exact engine may need for a schedule, and for all rounds together."""


@dataclass(frozen=True)
class Evaluation:
    """A schedule, played for every horizon up to n."""

    schedule: Schedule
    starts: Floats
    """The chance that a new arm starts after 0, …, n − 1 pulls."""

    regrets: Floats
    """The regret in 1, …, n pulls."""

    @classmethod
    def of(cls, schedule: Schedule, reservoir: Reservoir, horizon: int) -> "Evaluation":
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
    if horizon < 2 or reservoir.mean_gap() < 1e-15:
        return Schedule([])

    def balanced(n: int, exponent: float, value: float, grain: float = ROUGH) -> float:
        times = stages(max(n - 1, 1), grain)
        return balance(reservoir, times, Prices.finite(times, n, exponent), value, 1e-3).value

    exponent, value, earlier = 0.5, math.inf, max(horizon // 4, 1)
    for _ in range(2):
        value = balanced(horizon, exponent, value)
        growth = value / balanced(earlier, exponent, value)
        exponent = min(max(math.log(growth, horizon / earlier), 0.02), 1)
    # Each stage may become a test, and those are what a simulated run pays for.
    times = stages(horizon - 1, FINE if horizon <= MAX_RENEWAL_HORIZON else 4 * FINE)
    found = balance(reservoir, times, Prices.finite(times, horizon, exponent), value, 1e-5)
    schedule = found.schedule()

    # An arm is judged for good where later tests would make its exact regret too costly.
    if horizon <= MAX_RENEWAL_HORIZON and (excess := lifetime.work(schedule) / STATE_BUDGET) > 1:
        times = stages(int(schedule.deadlines[-1] / excess ** (2 / 3)), FINE)
        prices = Prices.finite(times, horizon, exponent)
        schedule = balance(reservoir, times, prices, found.value, 1e-5).schedule()

    affordable = min(PULL_BUDGET // horizon, STATE_BUDGET // (lifetime.work(schedule) + 1))
    if (rounds := int(min(MAX_ROUNDS, affordable - 1))) < 1:
        return schedule
    return _improve(Evaluation.of(schedule, reservoir, horizon), times, reservoir, rounds).schedule


def _improve(current: Evaluation, times: Floats, reservoir: Reservoir, rounds: int) -> Evaluation:
    """Policy iteration. One schedule serves every arm, so costs are averaged over start times."""
    n, best, seen = len(current.starts), current, [current.schedule]
    remaining = n - 1 - times.astype(np.intp)
    for _ in range(rounds):
        left = np.cumsum(np.cumsum(current.starts))[remaining]
        drop = renewal.convolve(current.starts, current.regrets, 0, n)[remaining]
        prices = Prices(left, drop, np.ones(len(times)))
        schedule = solve(grid(reservoir, times, drop / left), prices)[1].schedule()
        if schedule in seen:
            break
        seen.append(schedule)
        previous, current = current, Evaluation.of(schedule, reservoir, n)
        best = min(best, current, key=lambda evaluation: evaluation.regret)
        if abs(current.regret - previous.regret) <= 1e-6 * best.regret:
            break
    return best
