"""Search for the best schedule for a reservoir and horizon. It needs no tail.

1. Solve one arm's stopping problem, valuing a drop with k pulls left at V·(k/n)^e. V is the value
   that the solution reproduces, and e comes from doing the same at a quarter of the horizon.
2. Where the horizon is short enough to evaluate schedules exactly, improve on that by policy
   iteration, and keep the best schedule seen.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq

from twotarget.arrays import Floats
from twotarget.bandit.exact import renewal
from twotarget.bandit.exact.lifetime import lifetime
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.tuning.lattice import Lattice

ROUGH_CAP = 256
MAX_ROUNDS = 25
PULL_BUDGET = 3 * 10**6
"""Rounds of improvement times the horizon."""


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
        life = lifetime(schedule.within(horizon), reservoir)
        starts = renewal.starts(life.dropped, horizon)
        regrets = renewal.convolve(starts, renewal.regret_within(life, horizon), 0, horizon)
        return cls(schedule, starts, regrets)

    @property
    def regret(self) -> float:
        return float(self.regrets[-1])


def tune(reservoir: Reservoir, horizon: int) -> Schedule:
    """The best schedule found."""
    failures_rare = _good_arms_mostly_succeed(reservoir, horizon)
    if not (failures_rare and reservoir.top == 1):
        reservoir = reservoir.sketch()
    if horizon < 2 or reservoir.mean_gap() < 1e-15:
        return Schedule([])

    rough, earlier = (
        Lattice(reservoir, n, ROUGH_CAP, failures_rare) for n in (horizon, max(horizon // 4, 1))
    )
    exponent, value = 0.5, math.sqrt(horizon)
    for _ in range(2):
        value = _fixed_point(rough, exponent, value)[0]
        growth = value / _fixed_point(earlier, exponent, value / 2)[0]
        exponent = min(max(math.log(growth, horizon / earlier.horizon), 0.02), 1)
    lattice = Lattice(reservoir, horizon, _cap(reservoir, horizon), failures_rare)
    schedule = _fixed_point(lattice, exponent, value)[1]

    rounds = min(MAX_ROUNDS, PULL_BUDGET // horizon - 1)
    if rounds < 1:
        return schedule
    best = _improve(Evaluation.of(schedule, reservoir, horizon), lattice, reservoir, rounds)
    return best.schedule


def _good_arms_mostly_succeed(reservoir: Reservoir, horizon: int) -> bool:
    nodes = reservoir.nodes(horizon, 1)
    return nodes.mean(nodes.log_success > nodes.log_failure) > 1 / math.sqrt(4 * horizon)


def _cap(reservoir: Reservoir, horizon: int) -> int:
    """Away from θ = 1 rewards are noisy, and telling good arms apart takes about n^(2/3) pulls."""
    return 2048 if reservoir.top == 1 else min(max(2048, round(horizon ** (2 / 3))), 8192)


def _fixed_point(lattice: Lattice, exponent: float, guess: float) -> tuple[float, Schedule]:
    """The V at which a new arm is worth V, when a drop with k pulls left costs V·(k/n)^exponent."""
    left = (lattice.horizon - lattice.times).astype(float)
    shape = (left / lattice.horizon) ** exponent

    @cache
    def solve(log_value: float) -> tuple[float, Schedule]:
        return lattice.solve(left, math.exp(log_value) * shape)

    def surplus(log_value: float) -> float:
        return solve(log_value)[0] - math.exp(log_value)

    near = math.log(guess)
    step = math.copysign(0.05, surplus(near))
    while surplus(near + step) * step > 0 and near > -40:
        near, step = near + step, 3 * step
    root = brentq(surplus, near, near + step, xtol=1e-5) if near > -40 else near
    return math.exp(root), solve(root)[1]


def _improve(
    current: Evaluation, lattice: Lattice, reservoir: Reservoir, rounds: int
) -> Evaluation:
    """Policy iteration. One schedule serves every arm, so costs are averaged over start times."""
    n, best, seen = lattice.horizon, current, [current.schedule]
    for _ in range(rounds):
        left = np.cumsum(np.cumsum(current.starts))
        drop = renewal.convolve(current.starts, current.regrets, 0, n)
        schedule = lattice.solve(left[n - 1 - lattice.times], drop[n - 1 - lattice.times])[1]
        if schedule in seen:
            break
        seen.append(schedule)
        previous, current = current, Evaluation.of(schedule, reservoir, n)
        best = min(best, current, key=lambda evaluation: evaluation.regret)
        if abs(current.regret - previous.regret) <= 1e-6 * best.regret:
            break
    return best
