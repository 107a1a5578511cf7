"""Finite-armed policies, on a pool of arms that is drawn afresh in each run.

An arm has mean x over s pulls at pull t. Ties go to the arm drawn first.
"""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.jobs import SimulatedJob
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_HORIZON_BY_RUNS, short
from twotarget.registry import Within

MAX_POOL = 2 * 10**6
MAX_SCANNED = 1024
Arms = Annotated[int, Within(1, MAX_POOL)]


@policy("greedy")
def greedy(
    reservoir: Reservoir, horizon: int, tail: Tail | None, arms: Arms | None = None
) -> SimulatedJob:
    """The highest mean x (Bayati, Hamidi, Johari and Khosravi, 2020)."""
    size = arms or _default_pool(horizon, tail)

    def play(rng: Generator, pool: Floats) -> tuple[int, int]:
        from twotarget.bandit.kernels import streaks

        return streaks.greedy(rng, pool, horizon)

    steps = 100 + 4 * size + math.isqrt(horizon)
    return SimulatedJob(reservoir, _runs(play, reservoir, size), steps, 4e-8, MAX_HORIZON_BY_RUNS)


@policy("ucb")
def ucb(
    reservoir: Reservoir, horizon: int, tail: Tail | None, arms: Arms | None = None
) -> SimulatedJob:
    """The highest x + √(2·ln t/s) (Auer, Cesa-Bianchi and Fischer, 2002)."""
    return _index_job("ucb", reservoir, horizon, _all_at_once(arms, horizon, tail))


@policy("kl-ucb")
def kl_ucb(
    reservoir: Reservoir, horizon: int, tail: Tail | None, arms: Arms | None = None
) -> SimulatedJob:
    """The highest u with s·kl(x, u) ≤ ln t (Garivier and Cappé, 2011)."""
    return _index_job("kl-ucb", reservoir, horizon, _all_at_once(arms, horizon, tail))


@policy("thompson")
def thompson(
    reservoir: Reservoir, horizon: int, tail: Tail | None, arms: Arms | None = None
) -> SimulatedJob:
    """The highest draw from Beta(1 + successes, 1 + failures) (Thompson, 1933)."""
    size = arms or _default_pool(horizon, tail)

    def play(rng: Generator, pool: Floats) -> tuple[int, int]:
        from twotarget.bandit.kernels import thompson

        return thompson.play(rng, pool, horizon)

    runs = _runs(play, reservoir, size)
    return SimulatedJob(reservoir, runs, horizon + size, 4e-7, MAX_HORIZON_BY_PULLS)


@policy("ucb-f")
def ucb_f(
    reservoir: Reservoir, horizon: int, tail: Tail | None, arms: Arms | None = None
) -> SimulatedJob:
    """The highest x + √(2x(1−x)E/s) + 3E/s, E = 2·ln(10·ln t) (Wang, Audibert and Munos, 2008)."""
    return _index_job("ucb-f", reservoir, horizon, _all_at_once(arms, horizon, tail))


@policy("ucb-air")
def ucb_air(reservoir: Reservoir, horizon: int, tail: Tail) -> SimulatedJob:
    """ucb-f, with a new arm whenever fewer than t^(βγ) have been tried (the same paper)."""
    tried = np.arange(_default_pool(horizon, tail))
    # The first t with tried < t^(βγ). Rounding must not carry a whole power down to the one before.
    due = np.floor(tried ** (1 / tail.exponent) * (1 + 1e-14)).astype(np.int64) + 1
    return _index_job("ucb-f", reservoir, horizon, due)


def _default_pool(horizon: int, tail: Tail | None) -> int:
    """⌈n^(βγ)⌉, or ⌈√n⌉ with no tail."""
    size = math.ceil(horizon ** (tail.exponent if tail else 0.5) * (1 - 1e-14))
    if size > MAX_POOL:
        raise InputError(f"the pool would have {short(size)} arms; the limit is {short(MAX_POOL)}")
    return size


def _all_at_once(arms: int | None, horizon: int, tail: Tail | None) -> Ints:
    """Arrival times for a pool whose arms are each pulled once at the start."""
    return np.arange(1, (arms or _default_pool(horizon, tail)) + 1)


def _index_job(rule: str, reservoir: Reservoir, horizon: int, arrivals: Ints) -> SimulatedJob:
    """Play the highest index, except that each arm is first pulled at its arrival time."""
    arrivals = arrivals[arrivals <= horizon]
    arms = len(arrivals)

    def by_scan(rng: Generator, runs: int) -> Floats:
        from twotarget.bandit.kernels import scan

        together = min(16, 2048 // arms)  # As many as the processor's first cache holds.
        batches = (min(together, runs - done) for done in range(0, runs, together))
        pools = (reservoir.draw(rng, batch * arms).reshape(batch, arms) for batch in batches)
        failures = np.concatenate([scan.play(rng, p, arrivals, horizon, rule) for p in pools])
        return np.stack([failures, np.full(runs, arms)])

    def by_tournament(rng: Generator, pool: Floats) -> tuple[int, int]:
        from twotarget.bandit.kernels import tournament

        return tournament.play(rng, pool, arrivals, horizon, tournament.RULES.index(rule)), arms

    if rule != "kl-ucb" and arms <= MAX_SCANNED:
        return SimulatedJob(reservoir, by_scan, horizon, 1e-10 * (50 + arms), MAX_HORIZON_BY_PULLS)
    runs = _runs(by_tournament, reservoir, arms)
    return SimulatedJob(reservoir, runs, horizon, 1e-7, MAX_HORIZON_BY_PULLS)


def _runs(
    play: Callable[[Generator, Floats], tuple[int, int]], reservoir: Reservoir, size: int
) -> Callable[[Generator, int], Floats]:
    def simulate(rng: Generator, runs: int) -> Floats:
        return np.array([play(rng, reservoir.draw(rng, size)) for _ in range(runs)], float).T

    return simulate
