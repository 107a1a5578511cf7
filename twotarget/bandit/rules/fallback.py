"""Once a rule asks for a new arm and there is none, it follows the leader for good."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from twotarget.bandit.rules.leader import Leader
from twotarget.bandit.rules.player import NEVER, Choice, Counts, Limit, Now, Player
from twotarget.bandit.rules.tree import MaxTree
from twotarget.compiled import with_methods


@dataclass
class Supply:
    arms: int
    ran_out: bool = False


@with_methods
class WithFallback(NamedTuple):
    player: Player
    leader: Leader
    supply: Supply

    @classmethod
    def of(cls, player: Player, prior: tuple[float, float], supply: Supply) -> WithFallback:
        return cls(player, Leader(*prior, MaxTree.of(supply.arms)), supply)

    def start(self, counts: Counts, now: Now) -> None:
        if not now.tried:
            self.supply.ran_out = False
        if self.supply.ran_out:
            self.leader.start(counts, now)
        else:
            self.player.start(counts, now)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        if not self.supply.ran_out:
            choice = self.player.choose(counts, now, rng)
            if choice.arm >= 0 or now.tried < self.supply.arms:
                return choice
            self.supply.ran_out = True
            self.leader.start(counts, now)
        if now.rest_of_batch:  # The leader may have been shown results that it must not use yet.
            return Choice(now.latest, Limit(NEVER, now.rest_of_batch))
        return self.leader.choose(counts, now, rng)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        if self.supply.ran_out:
            self.leader.learn(counts, now, arm)
        else:
            self.player.learn(counts, now, arm)
