"""Berry, Chen, Zame, Heath and Shepp, "Bandit problems with infinitely many arms" (1997)."""

import math
from fractions import Fraction

from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.jobs import SimulatedJob
from twotarget.bandit.policies.declare import Count, Successes, no_tail, policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.roots import exp, floor_root, power
from twotarget.bandit.schedule import ALWAYS, Schedule
from twotarget.bandit.theory import Tail
from twotarget.limits import MAX_HORIZON_BY_RUNS


def _scale(tail: Tail) -> Fraction:
    """α·Γ(β + 1): the chance of k successes in a row is about this over k^β."""
    if tail.beta.denominator == 1 and tail.beta <= 1000:
        return tail.alpha * math.factorial(int(tail.beta))
    return tail.alpha * exp(math.lgamma(tail.beta + 1))


@policy("single-target", limit=lambda tail: float(tail.beta + 1) * power(_scale(tail), -tail.gamma))
def single_target(horizon: int, tail: Tail | None, target: Successes | None = None) -> Schedule:
    """The non-recalling run policy: keep the first arm that opens with `target` successes."""
    if target is None:
        if tail is None:
            raise no_tail("single-target")
        target = floor_root(_scale(tail) * horizon, tail.beta + 1)
    return Schedule({1: target})


@policy("k-failure")
def k_failure(horizon: int, k: Count = 1) -> Schedule:
    """Drop every arm at its k-th failure."""
    return Schedule({k: ALWAYS})


@policy("recalling-run")
def recalling_run(reservoir: Reservoir, horizon: int, target: Count | None = None) -> SimulatedJob:
    """The m-run policy: as single-target, but after `target` arms, go back to the best."""
    target = target or math.isqrt(horizon)
    return _recalling(reservoir, horizon, target=target, arms=target, rounds=horizon)


@policy("learning")
def learning(reservoir: Reservoir, horizon: int, rounds: Count | None = None) -> SimulatedJob:
    """The m-learning policy: a new arm after each failure for `rounds` pulls, then the best."""
    rounds = rounds or int(math.sqrt(horizon) * math.log(horizon))
    return _recalling(reservoir, horizon, target=horizon, arms=horizon, rounds=rounds)


def _recalling(
    reservoir: Reservoir, horizon: int, target: int, arms: int, rounds: int
) -> SimulatedJob:
    def simulate(rng: Generator, size: int) -> Floats:
        from twotarget.bandit.kernels.streaks import recall

        return recall(rng, reservoir.urn(), horizon, size, target, arms, rounds)

    return SimulatedJob(
        reservoir, simulate, min(arms, rounds, horizon) + 3, 3e-8, MAX_HORIZON_BY_RUNS
    )
