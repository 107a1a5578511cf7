"""Policies that return to old arms but stay after a success, so they move by whole streaks.

Each kernel gives the failures and the arms tried in each of its runs.
"""

import heapq
import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs.base import Urn
from twotarget.compiled import compiled, inlined


@inlined
def _new_arm(rng: Generator, urn: Urn) -> float:
    if len(urn.failure):
        return urn.failure[np.searchsorted(urn.cumulative, rng.random(), side="right")]
    if urn.b == 1:
        return -math.expm1(-rng.standard_exponential() / urn.a)
    return rng.beta(urn.b, urn.a)


@inlined
def _streak(rng: Generator, failure: float, left: int) -> int:
    """The successes before the next failure, or `left` if there is none in time."""
    return int(min(rng.standard_exponential() / -math.log1p(-max(failure, 1e-200)), left))


@compiled
def recall(
    rng: Generator, urn: Urn, horizon: int, size: int, target: int, arms: int, rounds: int
) -> Floats:
    """A new arm after each failure, and then the best so far for good.

    The search ends when an arm has `target` successes, when `arms` arms have failed, or at the
    first failure from pull `rounds` on.
    """
    totals = np.empty((2, size))
    for run in range(size):
        left, failures, tried, longest, best = horizon, 0, 0, -1, 0.0
        while True:
            failure = _new_arm(rng, urn)
            tried += 1
            enough = min(target, left)
            streak = _streak(rng, failure, enough)
            left -= streak
            if streak > longest:
                longest, best = streak, failure
            if streak == enough:
                break
            left -= 1
            failures += 1
            if left == 0 or failures == arms or horizon - left >= rounds:
                break
        totals[0, run], totals[1, run] = failures + rng.binomial(left, best), tried
    return totals


@compiled
def empirical_cbt(rng: Generator, urn: Urn, horizon: int, size: int, c: float) -> Floats:
    """After a failure, the arm of least bound if that is at most failures/n, else a new arm."""
    totals = np.empty((2, size))
    for run in range(size):
        left, failures, tried = horizon, 0, 0
        resting = [(np.inf, 0, 0.0, 0, 0)]  # A heap of bound, arm, chance, failures and pulls.
        playing = resting[0]
        while left:
            if resting[0] < playing and resting[0][0] <= failures / horizon:
                playing = heapq.heapreplace(resting, playing)
            elif playing[0] > failures / horizon:
                if playing[0] < 1:  # No threshold will reach the others.
                    heapq.heappush(resting, playing)
                playing = (0.0, tried, _new_arm(rng, urn), 0, 0)
                tried += 1
            _, arm, failure, f, t = playing
            streak = _streak(rng, failure, left)
            if streak == left:
                break
            left, failures, f, t = left - streak - 1, failures + 1, f + 1, t + streak + 1
            x = f / t
            playing = (max(x / c, x - c * math.sqrt(x * (1 - x) / t)), arm, failure, f, t)
        totals[0, run], totals[1, run] = failures, tried
    return totals


@compiled
def greedy(rng: Generator, pool: Floats, horizon: int) -> tuple[int, int]:
    """Each arm once, then always the best mean so far."""
    tried = min(len(pool), horizon)
    wins, pulls = (rng.random(tried) >= pool[:tried]).astype(np.int64), np.ones(tried, np.int64)
    rivals = [(-float(wins[arm]), arm) for arm in range(tried)]
    rivals.append((1.0, tried))
    heapq.heapify(rivals)
    leader = heapq.heappop(rivals)
    left = horizon - tried
    while left:
        arm, rival_mean = leader[1], -rivals[0][0]
        # The leader stays ahead for this many pulls even if they all fail.
        safe = min(wins[arm] / rival_mean - pulls[arm] - 1, left) if rival_mean > 0 else 0.0
        if rival_mean < 0 or (rival_mean == 0 and (wins[arm] or arm < rivals[0][1])):
            safe = left
        if safe * pool[arm] > 4 or safe == left:
            played = int(safe)
            wins[arm] += played - rng.binomial(played, pool[arm])
        else:
            streak = _streak(rng, pool[arm], left)
            wins[arm] += streak
            played = min(streak + 1, left)
        pulls[arm] += played
        left -= played
        leader = heapq.heappushpop(rivals, (-wins[arm] / pulls[arm], arm))
    return horizon - wins.sum(), tried
