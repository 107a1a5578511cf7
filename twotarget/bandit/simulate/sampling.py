"""What a compiled loop draws: a new arm, and a jump, which is many pulls of one arm at once."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.bandit.reservoirs.base import Urn
from twotarget.compiled import inlined
from twotarget.compiled.draws import beta, binomial

FEW = 10
"""Up to this many of the rarer result, drawing each is quicker than the order statistic (timed)."""

MOSTLY = 0.85
"""An arm that fails more often than this comes to a failure soonest by single pulls (timed)."""

LONGEST_OPEN_JUMP = 2**29
"""The hypergeometric draws that look inside a jump hold 64-bit products of its counts."""


class Jump(NamedTuple):
    """Some pulls of one arm. All but perhaps the last are in random order."""

    pulls: int
    failures: int
    shuffled_pulls: int
    shuffled_failures: int


@inlined
def new_arm(rng: Generator, urn: Urn) -> float:
    """Its chance of failure."""
    if len(urn.failure):
        u, low, high = rng.random(), 0, len(urn.cumulative) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if urn.cumulative[middle] <= u else (low, middle)
        return urn.failure[low]
    if urn.b == 1:
        return rng.random() if urn.a == 1 else -math.expm1(-rng.standard_exponential() / urn.a)
    return beta(rng, urn.b, urn.a)


@inlined
def jump(rng: Generator, chance: float, failures: int, pulls: int) -> Jump:
    """Play an arm with this chance of failure, for at most so many failures and so many pulls.

    If few results will be of the rarer kind, the jump ends at the first of them.
    """
    if pulls == 1 or (failures == 1 and chance > MOSTLY):
        return Jump(1, int(rng.random() < chance), 0, 0)
    if failures == 1:
        return _to_first_failure(rng, chance, pulls)
    rarer = min(chance, 1 - chance)
    if rarer * pulls > FEW and rarer * failures > FEW * chance:
        return _by_order_statistic(rng, chance, failures, pulls)
    if chance <= 0.5:
        return _to_first_failure(rng, chance, pulls)
    streak = _streak(rng, rarer, min(pulls, failures))
    return Jump(streak + (streak < min(pulls, failures)), streak, streak, streak)


@inlined
def _to_first_failure(rng: Generator, chance: float, pulls: int) -> Jump:
    streak = _streak(rng, chance, pulls)
    return Jump(streak + (streak < pulls), int(streak < pulls), streak, 0)


@inlined
def _streak(rng: Generator, chance: float, most: int) -> int:
    """The pulls before the first that has this chance, or else `most`."""
    # log is three times as fast as log1p, and here it loses only four digits.
    hazard = -math.log(max(1 - chance, 1e-300)) if chance > 1e-4 else -math.log1p(-chance)
    return int(min(rng.standard_exponential() / max(hazard, 1e-200), most))


def _by_order_statistic(rng: Generator, chance: float, failures: int, pulls: int) -> Jump:
    """Draw the failures in all the pulls. If they are enough, place the last that is allowed."""
    total = binomial(rng, chance, pulls)
    if total < failures:
        return Jump(pulls, total, pulls, total)
    place = beta(rng, 1.0 * failures, total - failures + 1.0)
    played = failures + binomial(rng, place, pulls - total)
    return Jump(played, failures, played - 1, failures - 1)


def failures_by(time: int, start: int, played: Jump, seed: int) -> int:
    """The failures up to this time, within a jump that began after pull `start`.

    The jump is halved again and again, each cut by a draw that depends only on where it is. So all
    times see one path, whichever of them are asked for.
    """
    if time >= start + played.pulls:
        return played.failures
    end, failures, before = start + played.shuffled_pulls, played.shuffled_failures, 0
    while start < time < end and 0 < failures < end - start:
        cut = (start + end) // 2
        early = _hypergeometric(end - start, failures, cut - start, _uniform_at(seed, cut))
        if time <= cut:
            end, failures = cut, early
        else:
            start, before, failures = cut, before + early, failures - early
    return before + (failures if time >= end else min(failures, time - start))


def _uniform_at(seed: int, place: int) -> float:
    """By the SplitMix64 hash (Steele, Lea and Flood, 2014), whose products wrap around."""
    z = np.add(np.uint64(seed), np.multiply(np.uint64(place), np.uint64(0x9E3779B97F4A7C15)))
    z = np.multiply(z ^ (z >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    z = np.multiply(z ^ (z >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


def _hypergeometric(pulls: int, failures: int, sample: int, u: float) -> int:
    """The failures in a sample of the pulls, by inverting the uniform u outwards from the mode."""
    rest = pulls - failures - sample
    low = high = mode = (sample + 1) * (failures + 1) // (pulls + 2)
    ways = _log_choose(failures, mode) + _log_choose(pulls - failures, sample - mode)
    below = above = math.exp(ways - _log_choose(pulls, sample))
    u -= above
    while u > 0 and below + above > 1e-20:
        above *= (failures - high) * (sample - high) / ((high + 1) * (rest + high + 1))
        high += above > 0
        if (u := u - above) <= 0:
            return high
        below *= low * (rest + low) / ((failures - low + 1) * (sample - low + 1))
        low -= below > 0
        if (u := u - below) <= 0:
            return low
    return mode


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
