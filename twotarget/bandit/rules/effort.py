"""How an arm fares under a schedule, roughly and at once, for limits and block sizes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
lazy from scipy.special import betainc

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
lazy from twotarget.bandit.rules.schedule import Schedule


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
    tests = schedule.within(horizon)
    if not len(tests):
        return Outlook(np.zeros(1), np.ones(1), np.ones(1))
    last = int(tests.deadlines[-1])
    ages = np.unique(last >> np.arange(last.bit_length())).astype(float)
    due = np.searchsorted(tests.deadlines, ages)
    # A test bites at its deadline, so an age that has one close ahead moves there.
    ages = np.where(tests.deadlines[due] < 1.3 * ages, tests.deadlines[due], ages)
    fatal = tests.failures[due, None]
    weights, chances = _strata(reservoir, last, 0.01 / horizon)
    passes = betainc(np.maximum(ages[:, None] - fatal + 1, 1e-300), fatal, 1 - chances)
    passes[ages < fatal[:, 0]] = 1
    # Neighbouring ages are not independent, but a row of tests gives an arm more ways to fail.
    met = np.diff(due, prepend=0, append=len(tests))
    earlier = passes[:-1] ** np.minimum(met[1:-1] / 2, 1.0)[:, None]
    passes[1:] *= np.cumprod(earlier, axis=0)
    alive = np.append(1, (np.minimum.accumulate(passes) * weights).sum(axis=1))

    ages = np.append(0, ages)
    life = (np.diff(ages) * np.sqrt(alive[:-1] * alive[1:])).sum() + tests.failures[0]
    reaching = alive * max(1 / max(alive[-1], life / horizon), 1)
    # An arm in danger is about a standard deviation ahead, and skips the tests within that.
    rarer = np.append(0, np.minimum(fatal[:, 0], np.maximum(ages[1:] - fatal[:, 0], 0)))
    dropped = -np.diff(reaching, append=reaching[-1])
    close = np.minimum(4 * dropped, reaching) * np.minimum(met, 1 + np.sqrt(rarer))
    return Outlook(ages, reaching, close + reaching * np.minimum(met, 8) ** 0.7)


def _strata(reservoir: Reservoir, pulls: int, least: float) -> tuple[Floats, Floats]:
    """A few dozen weights and chances of failure, finer towards the top's `least` share."""
    nodes = reservoir.nodes(pulls, 1)
    weights = np.exp(nodes.log_weight)
    strata = (-3 * np.log(np.clip(np.cumsum(weights), least, 1))).astype(int)
    mass = np.bincount(strata, weights).astype(float)
    failure = np.bincount(strata, weights * nodes.failure)
    return mass[mass > 0], np.minimum(failure[mass > 0] / mass[mass > 0], 1)


class Prospects(NamedTuple):
    arms: float
    failures: float


def prospects(reservoir: Reservoir, horizon: int) -> Prospects:
    """About how many arms a good policy tries, and how often it fails.

    Each arm that it tries costs about one success, and it keeps the best of them.
    """
    nodes = reservoir.nodes(horizon, 1)
    arms = 1 / np.maximum(np.cumsum(np.exp(nodes.log_weight)), 1e-300)
    failures = horizon * nodes.failure + arms
    best = failures.argmin()
    return Prospects(float(arms[best]), float(failures[best]))
