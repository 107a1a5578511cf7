"""The range of a result over the reservoirs that a catalogue's data leave open.

A range needs two digits, so a schedule's successes are found roughly, at a cost that hardly grows
with the horizon or the schedule. The law of an arm's life T given θ serves every resample. With
g(θ) = E[1 − e^(−sT) | θ], the renewal equation makes the Laplace transform of the successes

    E[θ·g(θ)] / (s²·E[g(θ)]),

which is inverted at the horizon by Euler summation (Abate and Whitt).
"""

import math
from collections.abc import Sequence

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule
lazy from twotarget.bandit.exact.drops import drops

GROWTH = 1.025
"""From one look at an arm to the next, in pulls."""

OVERSHOOT = 0.5826
"""How far past a boundary a normal walk is first seen, in standard deviations of one step."""

DAMPING = 10
"""The inversion's relative error is about 3·e^(−DAMPING)."""

TERMS, AVERAGED = 50, 12


def successes_range(schedule: Schedule, reservoir: Reservoir, horizon: int) -> tuple[float, float]:
    """From the 5th to the 95th percentile of the schedule's expected successes."""
    return percentiles(rough_successes(schedule, reservoir.resamples, horizon))


def percentiles(values: Floats) -> tuple[float, float]:
    """The 5th and the 95th. A further resample falls between them nine times in ten."""
    low, high = np.quantile(values, [0.05, 0.95], method="weibull")
    return float(low), float(high)


def rough_successes(schedule: Schedule, reservoirs: Sequence[Reservoir], horizon: int) -> Floats:
    """The expected successes on each of some discrete reservoirs that share most means."""
    laws = [reservoir.nodes(horizon, 1) for reservoir in reservoirs]
    log_means = np.unique(np.concatenate([law.log_success for law in laws]))
    weights = np.zeros((len(laws), len(log_means)))
    for row, law in zip(weights, laws, strict=True):
        np.add.at(row, np.searchsorted(log_means, law.log_success), np.exp(law.log_weight))

    times, fatal, margins = _looks(schedule.within(horizon))
    ends = np.array([drops(log_mean, times, fatal, margins) for log_mean in log_means])
    lives = (np.append(0, times)[:-1] + 1 + times) / 2
    s, coefficients = _inversion()
    # Not matrix products: BLAS rounds differently on different numbers of threads.
    g = np.einsum("mt,ts->ms", ends[:, :-1], -np.expm1(-np.outer(lives / horizon, s)))
    g += ends[:, -1:]
    rates = np.einsum("rm,m,ms->rs", weights, np.exp(log_means), g)
    rates /= np.einsum("rm,ms->rs", weights, g)
    return horizon * np.clip((rates * coefficients).real.sum(axis=1), 0, 1)


def _looks(schedule: Schedule) -> tuple[Floats, Floats, Floats]:
    """When to look at an arm, the failures that are fatal then, and a margin in √pulls.

    Of the tests that end in one stretch of time only the strictest is made. The margin stands in
    for the others, as in the continuity correction of Broadie, Glasserman and Kou.
    """
    deadlines = schedule.deadlines
    last = int(deadlines.max(initial=0))
    edges = np.unique((GROWTH ** np.arange(math.log(last + 1, GROWTH) + 1)).astype(np.int64))
    looks, first = [], 0
    for edge, end in zip(edges, np.searchsorted(deadlines, edges, side="right"), strict=True):
        if first < end:
            looks.append(_strictest(deadlines[first:end], schedule.failures[first:end]))
        elif edge < last:
            looks.append((edge, schedule.failures[first], 0.0))
        first = end
    times, fatal, margins = np.array(looks, float).reshape(-1, 3).T.copy()
    return times, fatal, margins


def _strictest(deadlines: Ints, failures: Ints) -> tuple[int, int, float]:
    test, tests = np.argmin(failures / deadlines), len(deadlines)
    apart = (deadlines[-1] - deadlines[0]) / max(tests - 1, 1)
    return deadlines[test], failures[test], OVERSHOOT * math.sqrt(apart) * (math.sqrt(tests) - 1)


def _inversion() -> tuple[Floats, Floats]:
    """Points s and coefficients c such that f(1) ≈ Re Σ c·s²·F(s), where F is f's transform."""
    k = np.arange(TERMS + AVERAGED)
    s = DAMPING / 2 + 1j * np.pi * k
    taper = np.cumsum([math.comb(AVERAGED, j) for j in range(AVERAGED)])[::-1] / 2**AVERAGED
    shares = np.concatenate([[0.5], np.ones(TERMS - 1), taper])
    coefficients = (-1) ** k * shares / s**2
    # The factor is e^(DAMPING/2), to within the error. This one makes a steady rate exact.
    return s, coefficients / coefficients.real.sum()
