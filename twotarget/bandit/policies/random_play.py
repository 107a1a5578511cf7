"""Random play, which is what a policy that learns nothing would earn."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.player import NEW, REPLACEMENT, Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.world import World
from twotarget.compiled import with_methods


@with_methods
class AnyArm(NamedTuple):
    arms: int

    def start(self, counts: Counts, now: Now) -> None:
        pass

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        if not self.arms:
            return Choice(REPLACEMENT, None)
        arm = int(rng.random() * self.arms)
        return Choice(arm if arm < now.tried else NEW, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        pass


@dataclass(frozen=True)
class RandomPlay(Pool):
    compiles_agent, draws, waits_for_batch = False, True, True

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        return AnyArm(self.arms)

    def work(self, world: World, horizon: int) -> Work:
        return Work(horizon, 10)


@policy("random", minds_supply=True, reserved=False)
def random_play(supply: int | None) -> RandomPlay:
    """A new arm at each pull or, with a finite supply, any arm with equal chance."""
    return RandomPlay(arms=supply or 0)
