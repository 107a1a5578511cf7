"""Draw many pulls of an arm in one go."""

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats

FEW = 6
"""Up to this many failures, one exponential apiece is cheaper than the order statistic."""


def failures_in(rng: Generator, failure: Floats, pulls: Floats) -> Floats:
    """The failures in so many pulls of each arm."""
    return rng.binomial(pulls.astype(np.int64), failure).astype(float)


def until_failure(
    rng: Generator, failure: Floats, count: Floats, left: Floats
) -> tuple[Floats, Floats]:
    """The pulls and failures of each arm, up to `count` more failures or `left` pulls."""
    most = int(count.max(initial=0))
    if most > FEW:
        return _by_order_statistic(rng, failure, count, left)
    with np.errstate(divide="ignore"):
        mean_streak = -1 / np.log1p(-1e-200 - failure) + 1e-200
    pulls, failures = np.zeros((2, len(failure)))
    fewest = count.min(initial=most)
    for i, streak in enumerate(
        np.ceil(rng.standard_exponential((most, len(failure))) * mean_streak)
    ):
        pulls += streak if i < fewest else streak * (count > i)
        failures += pulls <= left
    return np.minimum(pulls, left), np.minimum(failures, count)


def _by_order_statistic(
    rng: Generator, failure: Floats, count: Floats, left: Floats
) -> tuple[Floats, Floats]:
    """Draw the failures in all the time left, then place the one that matters among them."""
    total = failures_in(rng, failure, left)
    reached = total >= count
    position = rng.beta(count, np.maximum(total - count + 1, 1))
    pulls = count + failures_in(rng, position, left - total)
    return np.where(reached, pulls, left), np.minimum(total, count)
