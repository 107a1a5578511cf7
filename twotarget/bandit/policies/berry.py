"""Berry, Chen, Zame, Heath and Shepp, "Bandit problems with infinitely many arms" (1997)."""

import math
from dataclasses import dataclass
from fractions import Fraction

from twotarget.arrays import Floats
from twotarget.bandit.policies.declare import Count, NoTail, Successes, policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.roots import exp, floor_root, power
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.schedule import ALWAYS, Schedule
from twotarget.bandit.rules.walk import Walk
from twotarget.bandit.theory import Tail

Ends = tuple[int, int, int]


def _scale(tail: Tail) -> Fraction:
    """α·Γ(β + 1): the chance of k successes in a row is about this over k^β."""
    if tail.beta.denominator == 1 and tail.beta <= 1000:
        return tail.alpha * math.factorial(int(tail.beta))
    return tail.alpha * exp(math.lgamma(tail.beta + 1))


@policy(
    "single-target",
    limit=lambda tail: float(tail.beta + 1) * power(_scale(tail), -tail.gamma),
    outright=("target",),
)
def single_target(horizon: int, tail: Tail | None, target: Successes | None = None) -> Schedule:
    """The non-recalling run policy: keep the first arm that opens with `target` successes."""
    if target is None:
        if tail is None:
            raise NoTail("single-target")
        target = floor_root(_scale(tail) * horizon, tail.beta + 1)
    return Schedule({1: target})


@policy("k-failure")
def k_failure(k: Count = 1) -> Schedule:
    """Drop every arm at its k-th failure."""
    return Schedule({k: ALWAYS})


@dataclass(frozen=True)
class Recall(Walk):
    """A new arm after each failure, and then the one with the most successes for good.

    The search ends when an arm has `target` successes, when `arms` arms have failed, or at the
    first failure from pull `rounds` on. The one note is whether the best has been recalled.
    """

    target: int = NEVER
    arms: int = NEVER
    rounds: int = NEVER
    one_run = False

    def data(self, time: int) -> Ends:
        return self.target, self.arms, self.rounds

    def steps(self, reservoir: Reservoir, horizon: int) -> float:
        return min(self.arms, self.rounds)

    @staticmethod
    def watch(
        data: Ends, notes: Floats, time: int, successes: int, failures: int, spent: bool
    ) -> tuple[int, int]:
        return NEVER if notes[0] or successes >= data[0] else 1 - failures, NEVER

    @staticmethod
    def rank(data: Ends, successes: int, failures: int, best: float) -> float:
        return -1.0 * successes if -successes < best else math.inf

    @staticmethod
    def recalls(data: Ends, notes: Floats, best: float, time: int, tried: int, lost: int) -> bool:
        notes[0] = over = tried >= data[1] or time >= data[2]
        return over


@policy("recalling-run", outright=("target",))
def recalling_run(horizon: int, target: Count | None = None) -> Recall:
    """The m-run policy: as single-target, but after `target` arms, go back to the best."""
    target = target or math.isqrt(horizon)
    return Recall(target=target, arms=target)


@policy("learning", outright=("rounds",))
def learning(horizon: int, rounds: Count | None = None) -> Recall:
    """The m-learning policy: a new arm after each failure for `rounds` pulls, then the best."""
    return Recall(rounds=rounds or int(math.sqrt(horizon) * math.log(horizon)))
