"""Berry, Chen, Zame, Heath and Shepp, "Bandit problems with infinitely many arms" (1997)."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from twotarget.bandit.policies.declare import Count, NoTail, Successes, policy
from twotarget.bandit.roots import exp, floor_root, power
from twotarget.bandit.rules.base import Work
from twotarget.bandit.rules.player import NEVER, NEW, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.schedule import ALWAYS, Schedule
from twotarget.bandit.rules.visits import KEEP, Tests, Visit, Visiting
from twotarget.bandit.theory import Tail
from twotarget.bandit.world import World
from twotarget.compiled import with_methods
from twotarget.limits import MAX_HORIZON_BY_RUNS


def run_scale(tail: Tail) -> Fraction:
    """α·Γ(β + 1): the chance of k successes in a row is about this over k^β."""
    if tail.beta.denominator == 1 and tail.beta <= 1000:
        return tail.alpha * math.factorial(int(tail.beta))
    return tail.alpha * exp(math.lgamma(tail.beta + 1))


@policy(
    "single-target",
    limit=lambda tail: float(tail.beta + 1) * power(run_scale(tail), -tail.gamma),
    outright=("target",),
)
def single_target(horizon: int, tail: Tail | None, target: Successes | None = None) -> Schedule:
    """The non-recalling run policy: keep the first arm that opens with `target` successes."""
    if target is None:
        if tail is None:
            raise NoTail("single-target")
        target = floor_root(run_scale(tail) * horizon, tail.beta + 1)
    return Schedule({1: target})


@policy("k-failure")
def k_failure(k: Count = 1) -> Schedule:
    """Drop every arm at its k-th failure."""
    return Schedule({k: ALWAYS})


@dataclass
class SearchingVisit(Visit):
    settled: bool = False
    """Whether the search is over, and this visit is to the best arm."""


@dataclass
class Best:
    arm: int = 0
    successes: int = 0


@with_methods
class SearchThenRecall(NamedTuple):
    target: int
    arms: int
    rounds: int
    visit: SearchingVisit
    best: Best
    """The first arm with the most successes, among those that have been left."""

    def start(self, counts: Counts, now: Now) -> None:
        self.best.arm = self.best.successes = 0
        if not now.tried:
            self.visit.settled = False
        for arm in range(now.tried - 1):
            self.consider(counts, arm)

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        return (
            KEEP if self.visit.settled or successes >= self.target else Limit(1 - failures, NEVER)
        )

    def next_arm(self, counts: Counts, now: Now) -> int:
        if not now.tried:
            return NEW
        self.consider(counts, now.latest)
        self.visit.settled = now.tried >= self.arms or now.results >= self.rounds
        if self.visit.settled:
            return self.best.arm
        return NEW if self.best.arm == now.latest else REPLACEMENT

    def consider(self, counts: Counts, arm: int) -> None:
        if counts.successes[arm] > self.best.successes:
            self.best.arm, self.best.successes = arm, counts.successes[arm]


@dataclass(frozen=True)
class Recall(Visiting):
    """A new arm after each failure, and then the one with the most successes for good.

    The search ends when an arm has `target` successes, when `arms` arms have failed, or at the
    first failure from pull `rounds` on.
    """

    target: int = NEVER
    arms: int = NEVER
    rounds: int = NEVER
    one_run, visit = False, SearchingVisit

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        assert isinstance(visit, SearchingVisit)
        return SearchThenRecall(self.target, self.arms, self.rounds, visit, Best())

    def work(self, world: World, horizon: int) -> Work:
        return Work(min(self.arms, self.rounds, horizon), 30, MAX_HORIZON_BY_RUNS)


@policy("recalling-run", outright=("target",))
def recalling_run(horizon: int, target: Count | None = None) -> Recall:
    """The m-run policy: as single-target, but after `target` arms, go back to the best."""
    target = target or math.isqrt(horizon)
    return Recall(target=target, arms=target)


@policy("learning", outright=("rounds",))
def learning(horizon: int, rounds: Count | None = None) -> Recall:
    """The m-learning policy: a new arm after each failure for `rounds` pulls, then the best."""
    return Recall(rounds=rounds or int(math.sqrt(horizon) * math.log(horizon)))
