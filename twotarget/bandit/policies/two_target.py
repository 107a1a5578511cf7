"""Bonald and Proutière, "Two-target algorithms for infinite-armed bandits" (NIPS 2013)."""

import math
from fractions import Fraction

from twotarget.bandit.policies.declare import M, NoTail, Successes, policy
from twotarget.bandit.roots import Real, floor_root, power
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.theory import Tail


def two_targets(x: Real, beta: Real, m: int) -> tuple[int, int]:
    """ℓ1 = ⌊x^(1/(β+2))⌋ and ℓ2 = ⌊m·x^(1/(β+1))⌋."""
    return floor_root(x, beta + 2), floor_root(x, beta + 1, times=m)


def limit(tail: Tail, m: int, divisor: Fraction) -> float:
    """With targets from x = αn/divisor: (α/divisor)^(βγ)/α · [m^β·Γ(m)/Γ(m+β) + β(m+β)/m]."""
    beta = float(tail.beta)
    searching = math.exp(beta * math.log(m) + math.lgamma(m) - math.lgamma(m + beta))
    exploiting = beta * (m + beta) / m
    return power(divisor / tail.alpha, tail.gamma) / float(divisor) * (searching + exploiting)


@policy("two-target", limit=lambda tail, m: limit(tail, m, tail.beta + 1), outright=("l1", "l2"))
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
