"""Information-directed sampling, in its variance form (Russo and Van Roy, 2018), with flat priors.

An arm's regret Δ is E[max θ] − E[θ]. Its information v is the variance, over which arm is the best,
of E[θ] given that. The rule draws from the mixture of two arms with the least (mean Δ)²/(mean v).

Both are integrals over x, the best arm's mean. With F for an arm's posterior distribution function
and f for its density, arm a is the best and has the mean x with density (f_a/F_a)·ΠF. Any other arm
then has the expected mean E[θ | θ < x].
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.world import World
from twotarget.compiled import with_methods
from twotarget.errors import InputError

MAX_ARMS = 1000
MAX_PRODUCTS = 1e12
"""In a simulated run, which then takes about a minute. A pull needs K² for each cell."""

NEGLIGIBLE = 1e-12
"""A chance, of an arm's being the best or of the best mean's being so low."""


def cells_for(results: int) -> int:
    """Cells are even in arcsin √θ, where no posterior's standard deviation is below 1/(2√t)."""
    cells = 64
    while cells * cells < math.pi**2 * results:
        cells *= 2
    return cells


class Grid(NamedTuple):
    """By cell."""

    means: Floats
    log_success: Floats
    log_failure: Floats
    masses: Floats
    """Room for one arm's posterior."""

    all_below: Floats
    """ΠF."""


class Posteriors(NamedTuple):
    """By cell, and then by arm."""

    below: Floats
    """F."""

    hazard: Floats
    """f/F."""

    mean_below: Floats
    """E[θ | θ < x]."""


class Scores(NamedTuple):
    """By arm."""

    means: Floats
    regret: Floats
    information: Floats
    given_best: Floats
    """Room for the arms' expected means, given that one of them is the best."""


@dataclass
class Mixture:
    first: int = 0
    second: int = 0
    share: float = 0
    """The first arm's."""

    cells: int = 0
    stale: bool = True
    """The size of the grid that it was found on, and whether results have come in since."""


@with_methods
class InformationDirected(NamedTuple):
    grid: Grid
    posteriors: Posteriors
    scores: Scores
    results: Ints
    """By arm, as its posterior has them."""

    mixture: Mixture

    def start(self, counts: Counts, now: Now) -> None:
        grid, cells = self.grid, cells_for(now.results)
        self.mixture.cells = cells
        for cell in range(cells):
            x = math.sin(math.pi / 2 * (cell + 0.5) / cells) ** 2
            grid.means[cell] = x
            grid.log_success[cell], grid.log_failure[cell] = math.log(x), math.log1p(-x)
        for arm in range(len(self.results)):
            tried = arm < now.tried
            self.set_posterior(arm, tried * counts.successes[arm], tried * counts.failures[arm])

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        mixture = self.mixture
        if mixture.cells != cells_for(now.results):
            self.start(counts, now)
        if mixture.stale:
            _score(self.grid, self.posteriors, self.scores, mixture.cells)
            _mix(self.scores, min(now.tried + 1, len(self.results)), mixture)
        arm = mixture.first if rng.random() < mixture.share else mixture.second
        mixture.stale |= arm >= now.tried  # The next untried arm has not been weighed.
        return Choice(arm if arm < now.tried else NEW, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        if counts.successes[arm] + counts.failures[arm] != self.results[arm]:
            self.set_posterior(arm, counts.successes[arm], counts.failures[arm])

    def set_posterior(self, arm: int, successes: int, failures: int) -> None:
        self.results[arm], self.mixture.stale = successes + failures, True
        self.scores.means[arm] = _tabulate(
            self.grid, self.mixture.cells, successes + 0.5, failures + 0.5, self.posteriors, arm
        )


def _tabulate(grid: Grid, cells: int, a: float, b: float, into: Posteriors, arm: int) -> float:
    """Gives the mean. A cell's mass goes as x^a (1 − x)^b, with half of it below the middle."""
    peak, total = a * math.log(a / (a + b)) + b * math.log(b / (a + b)), 0.0
    for cell in range(cells):
        log_mass = a * grid.log_success[cell] + b * grid.log_failure[cell] - peak
        grid.masses[cell] = math.exp(max(log_mass, -600.0))  # So that F is never 0.
        total += grid.masses[cell]
    below = moment = 0.0
    for cell in range(cells):
        half = grid.masses[cell] / total / 2
        below, moment = below + half, moment + half * grid.means[cell]
        into.below[cell, arm], into.hazard[cell, arm] = below, 2 * half / below
        into.mean_below[cell, arm] = moment / below
        below, moment = below + half, moment + half * grid.means[cell]
    return moment


def _score(grid: Grid, posteriors: Posteriors, scores: Scores, cells: int) -> None:
    """Each arm's Δ and v."""
    arms, lowest = len(scores.means), cells
    while lowest and (lowest == cells or grid.all_below[lowest] > NEGLIGIBLE):
        lowest -= 1
        grid.all_below[lowest] = posteriors.below[lowest].prod()
    scores.regret[:] = scores.information[:] = 0
    for best in range(arms):
        scores.given_best[:] = chance = best_mean = 0.0
        for cell in range(lowest, cells):
            density = posteriors.hazard[cell, best] * grid.all_below[cell]
            if density > NEGLIGIBLE / cells:
                chance, best_mean = chance + density, best_mean + density * grid.means[cell]
                for arm in range(arms):
                    scores.given_best[arm] += density * posteriors.mean_below[cell, arm]
        scores.given_best[best] = best_mean
        for arm in range(arms if chance else 0):
            scores.regret[arm] += best_mean - scores.given_best[arm]
            shift = scores.given_best[arm] / chance - scores.means[arm]
            scores.information[arm] += chance * shift * shift


def _mix(scores: Scores, arms: int, mixture: Mixture) -> None:
    """The best mixture of the first so many arms. Untried arms are alike, so one of them serves."""
    regret, information, least = scores.regret, scores.information, np.inf
    for first in range(arms):
        for second in range(first + 1):
            more_regret = regret[first] - regret[second]
            more_information = information[first] - information[second]
            share = 1.0  # Unless one arm has more of both, no mixture beats the better of the two.
            if more_regret * more_information > 0:  # The ratio's derivative is 0 at this share.
                share = regret[second] / more_regret - 2 * information[second] / more_information
                share = min(max(share, 0.0), 1.0)
            mean_information = max(information[second] + share * more_information, 1e-300)
            ratio = (regret[second] + share * more_regret) ** 2 / mean_information
            if ratio < least:
                least, mixture.first, mixture.second, mixture.share = ratio, first, second, share
    mixture.stale = False


@dataclass(frozen=True)
class Ids(Pool):
    draws = True

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        cells = cells_for(pulls)
        grid, posteriors = Grid(*np.zeros((5, cells))), Posteriors(*np.zeros((3, cells, arms)))
        scores = Scores(*np.zeros((4, arms)))
        return InformationDirected(grid, posteriors, scores, np.zeros(arms, np.int64), Mixture())

    def work(self, world: World, horizon: int) -> Work:
        per_cell = (self.arms + 10) ** 2
        nanoseconds = 0.06 * per_cell * cells_for(horizon) / world.batch + 10
        longest = 10 ** int(math.log10(MAX_PRODUCTS / per_cell / math.pi) / 1.5)
        return Work(horizon, nanoseconds, longest)


@policy("ids", pooled=True, reserved=False)
def ids(arms: int) -> Ids:
    """Information-directed sampling: the least squared regret for each unit of information."""
    if arms > MAX_ARMS:
        raise InputError(f"ids weighs every pair of arms, so its pool is limited to {MAX_ARMS:,}")
    return Ids()
