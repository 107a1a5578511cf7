"""Rules that choose among a pool of arms, whose size is fixed before the run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Ints
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.player import NEW, Choice, Counts, Limit, Now, Player
from twotarget.bandit.rules.tree import MaxTree
from twotarget.compiled import with_methods


@dataclass(frozen=True, kw_only=True)
class Pool(Rule):
    arms: int = 0
    """The pool's size, which the policy's declaration fills in. With 0, it takes arms endlessly."""

    compiles_agent = True


@dataclass
class Opening:
    over: bool = False
    """Whether the index has had to choose yet. Until then it need not be kept up to date."""


@with_methods
class UnknownArmsFirst(NamedTuple):
    """An index needs a result to work on. So arms that have none go first, fewest pulls first."""

    ranking: Player
    arrivals: Ints
    """The pull at which each arm joins the pool."""

    one_pull: Limit | None
    """A single pull, as the index would state it."""

    unknown: MaxTree
    """Scores the arms that have been pulled and have no result, by minus their pulls."""

    opening: Opening

    @classmethod
    def of(cls, ranking: Player, arrivals: Ints, one_pull: Limit | None = None) -> UnknownArmsFirst:
        return cls(ranking, arrivals, one_pull, MaxTree.of(len(arrivals)), Opening())

    def start(self, counts: Counts, now: Now) -> None:
        self.opening.over = False
        self.unknown.clear()
        for arm in range(now.tried):
            if not counts.successes[arm] + counts.failures[arm]:
                self.unknown.set(arm, -1.0 * counts.pulls[arm])

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        arriving = now.tried < len(self.arrivals) and self.arrivals[now.tried] <= now.time + 1
        if arriving and self.unknown.top() < 0:  # An arm whose pulls were cancelled scores 0.
            return Choice(NEW, self.one_pull)
        if self.unknown.top() > -np.inf:
            return Choice(self.unknown.leader()[0], self.one_pull)
        if not self.opening.over:
            self.opening.over = True
            self.ranking.start(counts, now)
        return self.ranking.choose(counts, now, rng)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        if not counts.successes[arm] + counts.failures[arm]:
            self.unknown.set(arm, -1.0 * counts.pulls[arm])
            return
        if self.unknown.top() > -np.inf:
            self.unknown.set(arm, -np.inf)
        if self.opening.over:
            self.ranking.learn(counts, now, arm)
