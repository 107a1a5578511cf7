"""Bonald and Proutière, "Two-target algorithms for infinite-armed bandits" (NIPS 2013)."""

import math
from fractions import Fraction

from twotarget.bandit.anytime import Anytime, two_targets
from twotarget.bandit.policies.declare import M, NoTail, Successes, policy
from twotarget.bandit.roots import power
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.theory import Tail


def _limit(tail: Tail, m: int, divisor: Fraction) -> float:
    """With targets from x = αn/divisor: (α/divisor)^(βγ)/α · [m^β·Γ(m)/Γ(m+β) + β(m+β)/m]."""
    beta = float(tail.beta)
    searching = math.exp(beta * math.log(m) + math.lgamma(m) - math.lgamma(m + beta))
    exploiting = beta * (m + beta) / m
    return power(divisor / tail.alpha, tail.gamma) / float(divisor) * (searching + exploiting)


@policy("two-target", limit=lambda tail, m: _limit(tail, m, tail.beta + 1), outright=("l1", "l2"))
def two_target(
    horizon: int,
    tail: Tail | None,
    m: M = 3,
    l1: Successes | None = None,
    l2: Successes | None = None,
) -> Schedule:
    """Algorithm 1: a first target drops bad arms cheaply, and a second picks out a good one."""
    if l1 is None or l2 is None:
        if tail is None:
            raise NoTail("two-target")
        first, second = two_targets(tail.alpha * horizon / (tail.beta + 1), tail.beta, m)
        l1, l2 = first if l1 is None else l1, second if l2 is None else l2
    return Schedule({1: l1, m: l2})


@policy("two-target-anytime", limit=lambda tail, m: _limit(tail, m, tail.beta))
def two_target_anytime(tail: Tail, m: M = 3) -> Anytime:
    """Algorithm 2: the same two tests for an unknown horizon, with targets that rise."""
    return Anytime(tail, m)
