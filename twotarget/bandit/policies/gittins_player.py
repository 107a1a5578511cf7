"""The highest Gittins index, read from tables, with a shortcut for how long the leader leads.

An index changes only with its arm's counts, or when the pulls left have fallen to the next rung of
the tables. So the indices are kept in a tree, and the leader is played until its own index could
have fallen to the runner-up's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from twotarget.arrays import Ints
from twotarget.bandit.rules.player import NEVER, NEW, Choice, Counts, Limit, Now
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.stopping.gittins_tables import Tables, index
from twotarget.compiled import with_methods


@dataclass
class Rung:
    number: int = 0
    new_arm: float = 0
    """A new arm's index on this rung."""

    stride: int = 1
    """How far the last look ahead got in one step. The next starts near there."""


@dataclass
class Belief:
    """What an arm's index is read from."""

    successes: float
    results: float
    waiting: float
    posterior_mean: float
    """Only waiting pulls need it. It is negative until they do."""


@with_methods
class HighestIndex(NamedTuple):
    tables: Tables
    rung_ends: Ints
    waiting_weight: float
    most_arms: int
    rung: Rung
    beliefs: Sequence[Belief]
    """By arm, and last a new arm's."""

    indices: MaxTree

    def start(self, counts: Counts, now: Now) -> None:
        self.rung.number, self.rung.stride = len(self.rung_ends) - 1, 1
        self.indices.clear()
        for arm in range(now.tried):
            _update(self.beliefs[arm], counts, arm)
        self.beliefs[NEW].posterior_mean = -1.0
        self.step_down(now)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        if now.time >= self.rung_ends[self.rung.number]:
            self.step_down(now)
        arm, rival = self.indices.leader()
        if now.tried < self.most_arms:
            if self.rung.new_arm > self.indices.top():  # A new arm loses ties.
                arm, rival = NEW, self.indices.top()
            rival = max(rival, self.rung.new_arm)
        room = min(now.room, self.rung_ends[self.rung.number] - now.time)
        lead = self.lead(self.beliefs[arm], rival, room, now.delayed)
        return Choice(arm, Limit(NEVER, lead) if now.delayed else Limit(lead, room))

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        _update(self.beliefs[arm], counts, arm)
        self.indices.set(arm, self.index_after(self.beliefs[arm], 0, 0))

    def step_down(self, now: Now) -> None:
        while now.time >= self.rung_ends[self.rung.number]:
            self.rung.number -= 1
        self.rung.new_arm = self.index_after(self.beliefs[NEW], 0, 0)
        for arm in range(now.tried):
            self.indices.set(arm, self.index_after(self.beliefs[arm], 0, 0))

    def index_after(self, belief: Belief, failures: int, pulls: int) -> float:
        """After so many more failures, and so many more pulls that wait.

        Waiting pulls count at the posterior mean, which leaves that alone and shrinks the bonus.
        """
        waiting = self.waiting_weight * (belief.waiting + pulls)
        if waiting and belief.posterior_mean < 0:
            belief.posterior_mean = index(self.tables, 0, belief.successes, belief.results)
        successes, results = (
            belief.successes + waiting * belief.posterior_mean,
            belief.results + failures,
        )
        return index(self.tables, self.rung.number, successes, results + waiting)

    def lead(self, belief: Belief, rival: float, room: int, delayed: bool) -> int:
        """The failures, or in batches the pulls, for which the arm is sure to be chosen.

        The search is by strides that double, and need not find the most.
        """
        safe, stride = 0, max(self.rung.stride // 4, 1)
        while safe + 1 < room and stride:
            more = min(safe + stride, room - 1)
            failures, pulls = (0, more) if delayed else (more, 0)
            if self.index_after(belief, failures, pulls) > rival:
                safe, stride = more, 2 * stride
            elif safe:
                break
            else:
                stride //= 4
        self.rung.stride = stride
        return safe + 1


def _update(belief: Belief, counts: Counts, arm: int) -> None:
    successes, results = counts.successes[arm], counts.successes[arm] + counts.failures[arm]
    if not results or results != belief.results or successes != belief.successes:
        belief.successes, belief.results, belief.posterior_mean = successes, results, -1.0
    belief.waiting = counts.pulls[arm] - results
