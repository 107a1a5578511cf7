"""Chan and Hu, "Infinite arms bandit: optimality via confidence bounds" (arXiv 1805.11793)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.roots import power
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.rules.walk import Walk
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError
from twotarget.limits import short

MAX_TARGETS = 2 * 10**6


def _confidence(horizon: int) -> float:
    return math.log(math.log(max(horizon, 3)))


def _bound(failures: Any, pulls: Any, c: float) -> Any:
    """A lower confidence bound on an arm's failure rate."""
    x = failures / pulls
    return np.maximum(x / c, x - c * np.sqrt(x * (1 - x) / pulls))


@policy("cbt", limit=lambda tail: tail.constant)
def cbt(horizon: int, tail: Tail) -> Schedule:
    """Drop an arm once a lower confidence bound on its failure rate is above a threshold ζ."""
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
        drops = _bound(f, t, c) > zeta
        dropped, borne = np.where(open_ & drops, t, dropped), np.where(drops, borne, t)
    return Schedule.of(f, borne - f).within(horizon)


@dataclass(frozen=True)
class EmpiricalCbt(Walk):
    """After a failure, the arm of least bound if that is at most failures/n, and else a new one."""

    horizon: int
    max_steps = 2e7  # Each may leave an arm to be remembered.

    def data(self, time: int) -> tuple[int, float]:
        return self.horizon, _confidence(self.horizon)

    def steps(self, reservoir: Reservoir, horizon: int) -> float:
        return prospects(reservoir, horizon)[1]

    @staticmethod
    def watch(
        data: Any, notes: Floats, time: int, successes: int, failures: int, spent: bool
    ) -> tuple[int, int]:
        return 0 if spent else 1, NEVER

    @staticmethod
    def rank(data: Any, successes: int, failures: int, best: float) -> float:
        bound = _bound(failures, successes + failures, data[1])
        return bound if bound < 1 else math.inf  # No threshold will reach the others.

    @staticmethod
    def recalls(data: Any, notes: Floats, best: float, time: int, tried: int, lost: int) -> bool:
        return best <= lost / data[0]


@policy("empirical-cbt")
def empirical_cbt(horizon: int) -> EmpiricalCbt:
    """cbt without a tail: the threshold is the failures so far over n, and old arms may return."""
    return EmpiricalCbt(horizon)
