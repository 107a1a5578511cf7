"""Chan and Hu, "Infinite arms bandit: optimality via confidence bounds" (arXiv 1805.11793)."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from twotarget.arrays import Ints
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.roots import power
from twotarget.bandit.rules.base import Work
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.player import NEVER, NEW, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.rules.visits import LEAVE, Tests, Visit, Visiting
from twotarget.bandit.theory import Tail
from twotarget.bandit.world import World
from twotarget.compiled import with_methods
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_RUNS, short

MAX_TARGETS = 2 * 10**6

MAX_FAILURES = 2e7
"""In a run of `empirical-cbt`, where each may leave one more arm to be remembered."""


def _confidence(horizon: int) -> float:
    return math.log(math.log(max(horizon, 3)))


def _bound(failures: Ints | int, pulls: Ints | int, c: float) -> Any:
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


@with_methods
class LeastBound(NamedTuple):
    """After a failure, the arm of least bound if that is at most failures/n, and else a new one."""

    horizon: int
    c: float
    scores: MaxTree
    """Minus the bound of each arm that has been left, unless no threshold could reach it."""

    def start(self, counts: Counts, now: Now) -> None:
        self.scores.clear()
        for arm in range(now.tried):
            if counts.failures[arm]:
                self.score_arm(counts, arm)

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        return LEAVE if just_failed else Limit(1, NEVER)

    def next_arm(self, counts: Counts, now: Now) -> int:
        has_hope = now.tried > 0 and self.score_arm(counts, now.latest)
        if -self.scores.top() <= now.failures / self.horizon:
            return self.scores.leader()[0]
        return NEW if has_hope else REPLACEMENT

    def score_arm(self, counts: Counts, arm: int) -> bool:
        """Gives whether the arm could ever be played again."""
        bound = _bound(counts.failures[arm], counts.successes[arm] + counts.failures[arm], self.c)
        self.scores.set(arm, -bound if bound < 1 else -np.inf)
        return bound < 1


@dataclass(frozen=True)
class EmpiricalCbt(Visiting):
    horizon: int

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        return LeastBound(self.horizon, _confidence(self.horizon), MaxTree.of(arms))

    def work(self, world: World, horizon: int) -> Work:
        failures = min(prospects(world.reservoir, horizon).failures, horizon)
        return Work(failures, 40, MAX_HORIZON_BY_RUNS, MAX_FAILURES)


@policy("empirical-cbt")
def empirical_cbt(horizon: int) -> EmpiricalCbt:
    """cbt without a tail: the threshold is the failures so far over n, and old arms may return."""
    return EmpiricalCbt(horizon)
