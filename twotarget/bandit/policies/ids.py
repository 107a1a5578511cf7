"""Information-directed sampling, in its variance form (Russo and Van Roy, 2018), with flat priors.

An arm's regret Δ is E[max θ] − E[θ]. Its information v is the variance, over which arm is the best,
of E[θ] given that. The rule draws from the mixture of two arms with the least (mean Δ)²/(mean v).
Arms with equal records have equal chances.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.policies.ids_integrals import (
    Grid,
    Kinds,
    Posteriors,
    cells_for,
    lay_out,
    score,
    tabulate,
)
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.world import World
from twotarget.compiled import with_methods
from twotarget.errors import InputError

MAX_ARMS = 1000

MAX_HORIZONS = {40: 10**6, 320: 10**5, MAX_ARMS: 10**4}
"""For pools of up to so many arms. A simulated run then takes a minute or two at most (timed)."""


@dataclass
class Mixture:
    """Of two kinds of arm."""

    first: int = 0
    second: int = 0
    share: float = 0
    """The first one's."""

    cells: int = 0
    stale: bool = True
    """The size of the grid that it was found on, and whether results have come in since."""


@with_methods
class InformationDirected(NamedTuple):
    grid: Grid
    posteriors: Posteriors
    successes: Ints
    failures: Ints
    """By arm, as its posterior has them. Those of untried arms are 0."""

    kinds: Kinds
    mixture: Mixture

    def start(self, counts: Counts, now: Now) -> None:
        self.mixture.cells = cells_for(now.results)
        lay_out(self.grid, self.mixture.cells)
        for arm in range(len(self.successes)):
            tried = arm < now.tried
            self.set_posterior(arm, tried * counts.successes[arm], tried * counts.failures[arm])

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        mixture, kinds = self.mixture, self.kinds
        if mixture.cells != cells_for(now.results):
            self.start(counts, now)
        if mixture.stale:
            count = self.sort_into_kinds()
            score(self.grid, mixture.cells, self.posteriors, kinds, count)
            _mix(kinds.regret[:count], kinds.information[:count], mixture)
        kind = mixture.first if rng.random() < mixture.share else mixture.second
        arm = kinds.example[kind]
        for _ in range(int(rng.random() * kinds.arms[kind])):
            arm += 1
            while not self.are_alike(arm, kinds.example[kind]):
                arm += 1
        return Choice(arm if arm < now.tried else NEW, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        successes, failures = counts.successes[arm], counts.failures[arm]
        if successes != self.successes[arm] or failures != self.failures[arm]:
            self.set_posterior(arm, successes, failures)

    def set_posterior(self, arm: int, successes: int, failures: int) -> None:
        self.successes[arm], self.failures[arm], self.mixture.stale = successes, failures, True
        a, b = successes + 0.5, failures + 0.5  # The flat prior, in terms of the cells' angle.
        tabulate(self.grid, self.mixture.cells, a, b, self.posteriors, arm)

    def sort_into_kinds(self) -> int:
        """Gives how many there are."""
        kinds, count = self.kinds, 0
        for arm in range(len(self.successes)):
            kind = count - 1
            while kind >= 0 and not self.are_alike(arm, kinds.example[kind]):
                kind -= 1
            if kind >= 0:
                kinds.arms[kind] += 1
            else:
                kinds.example[count], kinds.arms[count] = arm, 1
                count += 1
        return count

    def are_alike(self, one: int, other: int) -> bool:
        successes, failures = self.successes, self.failures
        return failures[one] == failures[other] and successes[one] == successes[other]


def _mix(regret: Floats, information: Floats, mixture: Mixture) -> None:
    """Find the mixture of least ratio."""
    least = np.inf
    for first in range(len(regret)):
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
        grid, posteriors = Grid.of(cells), Posteriors.of(arms, cells)
        successes, failures = np.zeros((2, arms), np.int64)
        return InformationDirected(grid, posteriors, successes, failures, Kinds.of(arms), Mixture())

    def work(self, world: World, horizon: int) -> Work:
        nanoseconds = (1000 + 6 * self.arms * cells_for(horizon) ** 0.5) / world.batch + 10
        longest = max(limit for arms, limit in MAX_HORIZONS.items() if self.arms <= arms)
        return Work(horizon, nanoseconds, longest)


@policy("ids", pooled=True, reserved=False)
def ids(arms: int) -> Ids:
    """Information-directed sampling: the least squared regret for each unit of information."""
    if arms > MAX_ARMS:
        raise InputError(f"ids weighs every pair of arms, so its pool is limited to {MAX_ARMS:,}")
    return Ids()
