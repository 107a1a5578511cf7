"""How an arm fares under a schedule, roughly and at once, for limits and block sizes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule


class Outlook(NamedTuple):
    """One run's arms, by ages that double."""

    ages: Floats
    reaching: Floats
    """How many arms reach each age. The first age is 0."""

    jumps: Floats
    """How often they stop for a test before the next age."""

    @property
    def arms(self) -> float:
        return float(self.reaching[0])

    def beyond(self, age: int) -> tuple[float, float]:
        """The arms that reach this age, and their jumps from then on."""
        first = int(np.searchsorted(self.ages, age, side="right")) - 1
        return float(self.reaching[first]), float(self.jumps[first:].sum())


@lru_cache(maxsize=256)
def outlook(schedule: Schedule, reservoir: Reservoir, horizon: int) -> Outlook:
    """Given θ, tests at ages far apart are taken to be independent."""
    from scipy.special import betainc

    tests = schedule.within(horizon)
    if not len(tests):
        return Outlook(np.zeros(1), np.ones(1), np.ones(1))
    last = int(tests.deadlines[-1])
    ages = np.unique(last >> np.arange(last.bit_length())).astype(float)
    due = np.searchsorted(tests.deadlines, ages)
    fatal = tests.failures[due, None]
    weights, chances = _strata(reservoir, last, 0.01 / horizon)
    passes = betainc(np.maximum(ages[:, None] - fatal + 1, 1e-300), fatal, 1 - chances)
    passes[ages < fatal[:, 0]] = 1
    # Neighbouring ages are far from independent, so each earlier test counts by half.
    earlier = np.where((np.diff(due) > 0)[:, None], np.sqrt(passes[:-1]), 1)
    passes[1:] *= np.cumprod(earlier, axis=0)
    alive = np.append(1, (np.minimum.accumulate(passes) * weights).sum(axis=1))

    ages = np.append(0, ages)
    life = (np.diff(ages) * np.sqrt(alive[:-1] * alive[1:])).sum() + tests.failures[0]
    reaching = alive * max(1 / max(alive[-1], life / horizon), 1)
    # An arm that is well ahead of its targets skips many of them.
    met = np.diff(due, prepend=0, append=len(tests))
    return Outlook(ages, reaching, reaching * met**0.7 - np.diff(reaching, append=0))


def _strata(reservoir: Reservoir, pulls: int, least: float) -> tuple[Floats, Floats]:
    """A few dozen weights and chances of failure, finer towards the top's `least` share."""
    nodes = reservoir.nodes(pulls, 1)
    weights = np.exp(nodes.log_weight)
    strata = (-3 * np.log(np.clip(np.cumsum(weights), least, 1))).astype(int)
    mass = np.bincount(strata, weights).astype(float)
    failure = np.bincount(strata, weights * nodes.failure)
    return mass[mass > 0], np.minimum(failure[mass > 0] / mass[mass > 0], 1)


def search_size(reservoir: Reservoir, horizon: int) -> float:
    """About how many arms a good policy tries: k, where the best of k has a gap of k/n."""
    nodes = reservoir.nodes(horizon, 1)
    share = np.cumsum(np.exp(nodes.log_weight))
    return 1 / float(share[horizon * nodes.gap * share >= 1].min(initial=1))
