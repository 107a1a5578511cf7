"""The `@selector` decorator: a user's function of every arm's counts, which names the arm to pull.

A selector may start on any place in its pool, whereas arms are numbered as they are first used. So
the player remembers which arm is in each place.
"""

import operator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.policies.declare import POLICIES, Values
from twotarget.bandit.policies.own_function import CompiledPolicy
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.world import World
from twotarget.compiled import compiled, with_methods
from twotarget.compiled.users import Caller, UsersFunction
from twotarget.errors import RunError
from twotarget.registry import Decorator


class ByPlace(NamedTuple):
    successes: Floats
    failures: Floats
    waiting: Floats

    def read_only(self) -> ByPlace:
        views = ByPlace(*(column.view() for column in self))
        for view in views:
            view.flags.writeable = False
        return views


@with_methods
class Selecting(NamedTuple):
    function: Caller
    pool: ByPlace
    shown: ByPlace
    """The same arrays, in a form that the function cannot change."""

    arm_at: Ints
    """By place. An untried one has NEW."""

    place_of: Ints
    """By arm, for those that have been tried."""

    def start(self, counts: Counts, now: Now) -> None:
        for place in range(len(self.arm_at)):
            self.arm_at[place] = NEW
            self.pool.successes[place] = self.pool.failures[place] = self.pool.waiting[place] = 0
        for arm in range(now.tried):
            self.arm_at[self.place_of[arm]] = arm
            self.learn(counts, now, arm)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        successes, failures, waiting = self.shown
        place = self.function.call((successes, failures, waiting, now.time + 1, rng))
        if not 0 <= place < len(self.arm_at):
            raise RunError("the selector chose an arm that is not in its pool")
        arm = self.arm_at[int(place)]
        if arm == NEW:
            self.arm_at[int(place)], self.place_of[now.tried] = now.tried, place
        return Choice(arm, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        place, successes, failures = self.place_of[arm], counts.successes[arm], counts.failures[arm]
        self.pool.successes[place], self.pool.failures[place] = successes, failures
        self.pool.waiting[place] = counts.pulls[arm] - successes - failures


@dataclass(frozen=True)
class UsersSelector(Pool):
    function: UsersFunction
    takes_rng: bool

    @property
    def draws(self) -> bool:  # type: ignore[override]
        return self.takes_rng

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        used = memory.get("places", [])
        place_of = np.array([*used, *[0] * (arms - len(used))])
        arm_at = np.full(arms, NEW)
        arm_at[used] = range(len(used))
        pool = ByPlace(*np.zeros((3, arms)))
        return Selecting(self.function.caller(), pool, pool.read_only(), arm_at, place_of)

    def memory(self, player: Player) -> Memory:
        assert isinstance(player, Selecting)
        return {"places": player.place_of[: np.count_nonzero(player.arm_at != NEW)].tolist()}

    def check(self, memory: Memory, tried: int) -> None:
        places = [operator.index(place) for place in memory["places"]]
        if not len(places) == len({*places} & {*range(self.arms)}) == tried:
            raise ValueError("its arms do not each have a place of their own in the pool")

    def work(self, world: World, horizon: int) -> Work:
        return Work(horizon, 60 + 3 * self.arms)


@compiled
def _trial(function: Caller, pool: ByPlace, rng: Generator) -> int:
    """Only a whole number can be shifted."""
    return function.call((pool.successes, pool.failures, pool.waiting, 1, rng)) >> 0


@dataclass(frozen=True)
class SelectorPolicy(CompiledPolicy):
    at_each_pull = ("successes", "failures", "waiting", "time", "rng")

    def _made(self, told: Values, own: Values, reach: int) -> UsersSelector:
        pool, rng = ByPlace(*np.zeros((3, told["arms"]))).read_only(), np.random.default_rng(0)
        function = self.function(told, own).tried(
            lambda caller: _trial(caller, pool, rng), "return an arm's number"
        )
        return UsersSelector(function, "rng" in self.asks)


def selector(name: str) -> Decorator:
    """Register a rule that sees every arm, under a name that configs can use.

    Decorate a function that numba can compile, and that returns the arm to pull. It may ask for the
    arrays `successes`, `failures` and `waiting`, and for `time`, `horizon`, `arms` and `rng`. Any
    other argument is a parameter that a config may set.
    """
    return POLICIES.register(name, entry=SelectorPolicy, pooled=True)
