"""For compiled engines: many pulls of one arm in one draw, and a run's totals at given times."""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.base import Urn
from twotarget.bandit.simulate.engine import ARMS, FAILURES, REGRET
from twotarget.compiled import inlined

FEW = 10
"""Up to this many of the rarer outcome, drawing each is cheaper than the order statistic."""

Jump = tuple[int, int, int, int]
"""Pulls and failures; then the same for those that lie in random order, which is all but a last."""

Clock = tuple[int, int, float, int]
"""A run's pulls, failures and regret so far, and how many of its times have been written down."""

Log = tuple[Ints, Floats, int]
"""The times, the totals to fill in, and a seed for placing failures within a jump."""


def begin(rng: Generator, times: Ints, totals: Floats) -> tuple[Log, Clock]:
    return (times, totals, int(rng.random() * 2.0**53)), (0, 0, 0.0, 0)


@inlined
def new_arm(rng: Generator, urn: Urn) -> float:
    if len(urn.failure):
        return urn.failure[np.searchsorted(urn.cumulative, rng.random(), side="right")]
    if urn.b == 1:
        return rng.random() if urn.a == 1 else -math.expm1(-rng.standard_exponential() / urn.a)
    return rng.beta(urn.b, urn.a)


@inlined
def mean_wait(chance: float) -> float:
    """An exponential of this mean, rounded down, is the wait for the rarer outcome."""
    return -1 / math.log1p(-max(min(chance, 1 - chance), 1e-200))


@inlined
def room(time: int, end: int) -> int:
    """The longest jump. With no `end`, it is one that is still cheap to look inside."""
    return end - time if end else min(time + 256, 2**29)


@inlined
def jump(rng: Generator, chance: float, wait: float, patience: int, most: int) -> Jump:
    """Play on, no further than `patience` failures or `most` pulls."""
    rare = min(chance, 1 - chance)
    if rare * most > FEW and rare * patience > FEW * chance:
        return _by_order_statistic(rng, chance, patience, most)
    if chance > 0.5:
        most = min(most, patience)
        failures = int(min(rng.standard_exponential() * wait, most))
        return failures + (failures < most), failures, failures, failures
    successes = int(min(rng.standard_exponential() * wait, most))
    failed = int(successes < most)
    return successes + failed, failed, successes, 0


def _by_order_statistic(rng: Generator, chance: float, patience: int, most: int) -> Jump:
    total = rng.binomial(most, chance)
    if total < patience:
        return most, total, most, total
    pulls = patience + rng.binomial(most - total, rng.beta(patience, total - patience + 1))
    return pulls, patience, pulls - 1, patience - 1


@inlined
def spend(clock: Clock, log: Log, played: Jump, gap: float, arms: int) -> Clock:
    """The clock after a jump. Any times within the jump are written down."""
    time, lost, regret, written = clock
    if time + played[0] >= log[0][written]:
        written = _write(clock, log, played, gap, arms)
    return time + played[0], lost + played[1], regret + played[0] * gap, written


def _write(clock: Clock, log: Log, played: Jump, gap: float, arms: int) -> int:
    (time, lost, regret, written), (times, totals, seed) = clock, log
    while times[written] <= time + played[0]:
        pulls, failures = times[written] - time, played[1]
        if pulls < played[0]:
            failures = _failures_by(times[written], time, time + played[2], played[3], seed)
        totals[written, REGRET] = regret + pulls * gap
        totals[written, ARMS] = arms
        totals[written, FAILURES] = lost + failures
        written += 1
    return written


def _failures_by(time: int, start: int, end: int, failures: int, seed: int) -> int:
    """Of failures that lie at random between two times, those up to a third.

    The stretch is halved again and again, each cut with luck of its own. So all times see one path,
    whichever of them are asked for.
    """
    before = 0
    while start < time < end and 0 < failures < end - start:
        cut = (start + end) // 2
        early = _hypergeometric(end - start, failures, cut - start, _luck(seed, cut))
        if time <= cut:
            end, failures = cut, early
        else:
            start, before, failures = cut, before + early, failures - early
    return before + (failures if time >= end else min(failures, time - start))


def _luck(seed: int, place: int) -> float:
    """A uniform number, by the SplitMix64 hash (Steele, Lea and Flood, 2014)."""
    z = np.uint64(seed) + np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


def _hypergeometric(pulls: int, failures: int, sample: int, luck: float) -> int:
    """The failures in a sample of the pulls, by inversion outwards from the mode."""
    rest = pulls - failures - sample
    low = high = mode = (sample + 1) * (failures + 1) // (pulls + 2)
    ways = _log_choose(failures, mode) + _log_choose(pulls - failures, sample - mode)
    below = above = math.exp(ways - _log_choose(pulls, sample))
    luck -= above
    while luck > 0 and below + above > 1e-20:
        above *= (failures - high) * (sample - high) / ((high + 1) * (rest + high + 1))
        high += above > 0
        if (luck := luck - above) <= 0:
            return high
        below *= low * (rest + low) / ((failures - low + 1) * (sample - low + 1))
        low -= below > 0
        if (luck := luck - below) <= 0:
            return low
    return mode


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
