"""Pull each arm of a pool once, and then follow the leader."""

from dataclasses import dataclass

import numpy as np

from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.leader import Leader, changes_of_lead
from twotarget.bandit.rules.player import Limit, Player
from twotarget.bandit.rules.pool import Pool, UnknownArmsFirst
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.world import World
from twotarget.limits import MAX_HORIZON_BY_RUNS


@dataclass(frozen=True)
class Greedy(Pool):
    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        leader = Leader(0.0, 0.0, MaxTree.of(arms))
        return UnknownArmsFirst.of(leader, np.arange(1, arms + 1), one_pull=Limit(1, 1))

    def work(self, world: World, horizon: int) -> Work:
        if world.batch > 1:  # While every mean is 0, the arm changes at every pull.
            return Work(horizon, 10)
        return Work(changes_of_lead(self.arms, horizon), 40, MAX_HORIZON_BY_RUNS)
