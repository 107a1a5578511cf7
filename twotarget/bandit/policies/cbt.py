"""Chan and Hu, "Infinite arms bandit: optimality via confidence bounds" (arXiv 1805.11793)."""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.jobs import SimulatedJob
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.roots import power
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.simulate.effort import search_size
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_RUNS, short

MAX_TARGETS = 2 * 10**6
MAX_REMEMBERED = 10**7


def _confidence(horizon: int) -> float:
    return math.log(math.log(max(horizon, 3)))


@policy("cbt", limit=lambda tail: tail.constant)
def cbt(horizon: int, tail: Tail) -> Schedule:
    """Drop an arm once a lower confidence bound on its failure rate is above a threshold.

    With failure share x over t pulls, that is when max(x/c, x − c·√(x(1 − x)/t)) > ζ.
    """
    zeta, c = power((tail.beta + 1) / (tail.alpha * horizon), tail.gamma), _confidence(horizon)
    # No arm with more failures than this can pass within the horizon.
    length = int(min(horizon, horizon * zeta + c * math.sqrt(horizon * zeta) + c * c + 2))
    if length > MAX_TARGETS:
        raise InputError(
            f"cbt would have {short(length)} targets, and the limit is {short(MAX_TARGETS)}"
        )
    f = np.arange(1, length + 1)
    # Both bounds fall as t grows, so bisect for the first t at which the f-th failure is borne.
    dropped, borne = f - 1, np.full(length, horizon + 1)
    while (open_ := borne - dropped > 1).any():
        t = (dropped + borne + 1) // 2
        x = f / t
        drops = np.maximum(x / c, x - c * np.sqrt(x * (1 - x) / t)) > zeta
        dropped, borne = np.where(open_ & drops, t, dropped), np.where(drops, borne, t)
    return Schedule.of(f, borne - f).within(horizon)


@policy("empirical-cbt")
def empirical_cbt(reservoir: Reservoir, horizon: int) -> SimulatedJob:
    """cbt without a tail: the threshold is the failures so far over n, and old arms may return."""

    def simulate(rng: Generator, size: int) -> Floats:
        from twotarget.bandit.kernels import streaks

        return streaks.empirical_cbt(rng, reservoir.urn(), horizon, size, _confidence(horizon))

    # Every failure is a step, and may leave an arm to be remembered.
    failures = horizon * (1 - reservoir.top) + search_size(reservoir, horizon)
    limit = MAX_HORIZON_BY_RUNS if failures < MAX_REMEMBERED else MAX_REMEMBERED
    return SimulatedJob(reservoir, simulate, 2 * failures + 10, 5e-8, limit)
