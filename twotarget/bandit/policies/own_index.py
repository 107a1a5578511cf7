"""The `@index` decorator: a user's function of one arm's counts. The highest is played."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.policies.declare import POLICIES, Values
from twotarget.bandit.policies.own_function import CompiledPolicy
from twotarget.bandit.rules.argmax import HIGHEST_KEY, any_key, arm_mask, arm_of, is_not_a_number
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.index_formula import expected_successes
from twotarget.bandit.rules.player import Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool, UnknownArmsFirst
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.world import World
from twotarget.compiled import compiled, with_methods
from twotarget.compiled.users import Caller, UsersFunction
from twotarget.errors import InputError, RunError
from twotarget.registry import Decorator

NOT_A_NUMBER = "an arm's index is not a number"


@with_methods
class EveryIndex(NamedTuple):
    """For an index that reads the time or draws. It is worked out for every arm at every pull."""

    function: Caller
    successes: Floats
    pulls: Floats
    mask: int

    def start(self, counts: Counts, now: Now) -> None:
        for arm in range(now.tried):
            self.learn(counts, now, arm)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        highest = -HIGHEST_KEY
        for arm in range(now.tried):
            index = self.function.call((self.successes[arm], self.pulls[arm], now.time + 1, rng))
            highest = max(highest, any_key(1.0 * index, arm, self.mask))
        if is_not_a_number(highest, self.mask):
            raise RunError(NOT_A_NUMBER)
        return Choice(arm_of(highest, self.mask), None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        self.successes[arm], self.pulls[arm] = expected_successes(counts, arm), counts.pulls[arm]


@with_methods
class IndexOfCounts(NamedTuple):
    """For an index that changes only when its arm's counts do."""

    function: Caller
    indices: MaxTree

    def start(self, counts: Counts, now: Now) -> None:
        self.indices.clear()
        for arm in range(now.tried):
            self.learn(counts, now, arm)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        return Choice(self.indices.leader()[0], None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        index = self.function.call((expected_successes(counts, arm), 1.0 * counts.pulls[arm]))
        if index != index:
            raise RunError(NOT_A_NUMBER)
        self.indices.set(arm, 1.0 * index)


@dataclass(frozen=True)
class UsersIndex(Pool):
    function: UsersFunction
    of_counts_alone: bool
    takes_rng: bool

    @property
    def draws(self) -> bool:  # type: ignore[override]
        return self.takes_rng

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        function = self.function.caller()
        ranking: Player = (
            IndexOfCounts(function, MaxTree.of(arms))
            if self.of_counts_alone
            else EveryIndex(function, np.zeros(arms), np.zeros(arms), arm_mask(arms))
        )
        return UnknownArmsFirst.of(ranking, np.arange(1, arms + 1))

    def work(self, world: World, horizon: int) -> Work:
        return Work(horizon, 60 if self.of_counts_alone else 30 + 2 * self.arms)


@compiled
def _trial(function: Caller, rng: Generator) -> float:
    return float(function.call((0.0, 1.0, 2, rng)) + 0.0)


@dataclass(frozen=True)
class IndexPolicy(CompiledPolicy):
    at_each_pull = ("successes", "pulls", "time", "rng")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.asks & {"successes", "pulls", "rng"}:
            raise InputError(f'the index "{self.name}" needs the arguments successes and pulls')

    def _made(self, told: Values, own: Values, reach: int) -> UsersIndex:
        rng = np.random.default_rng(0)
        function = self.function(told, own).tried(lambda f: _trial(f, rng), "return one number")
        return UsersIndex(function, not self.asks & {"time", "rng"}, "rng" in self.asks)


def index(name: str) -> Decorator:
    """Register an index under a name that configs can use. The arm with the highest is played.

    Decorate a function of an arm's `successes` and `pulls` that numba can compile. It may also ask
    for `time`, `horizon`, `arms` and `rng`. Any other is a parameter that a config may set.
    """
    return POLICIES.register(name, entry=IndexPolicy, pooled=True)
