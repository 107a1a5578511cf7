"""A user's class, whose objects have `select`, and `update` or `streak`."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.bandit.rules.base import Memory, Rule
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now, Player
from twotarget.errors import InputError, RunError

NEEDS_ARM = "a class can have several pulls waiting only if it has update(self, reward, arm)"


@dataclass(frozen=True)
class UsersClass(Rule):
    factory: Any
    told: Mapping[str, Any]
    values: Mapping[str, Any]
    takes_rng: bool
    seed: int = 0
    """Of its agent's generator."""

    def make(self, rng: Generator) -> Any:
        """Each object has its own copy of the parameters, in case it changes a list."""
        own = {"rng": rng} if self.takes_rng else {}
        return self.factory(**self.told, **deepcopy(self.values), **own)

    @property
    def by_streaks(self) -> bool:
        return not callable(getattr(self.factory, "update", None))

    @property
    def takes_arm(self) -> bool:
        """Whether results may reach it late, since it is told whose they are."""
        return not self.by_streaks and "arm" in inspect.signature(self.factory.update).parameters

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        player = ObjectPlayer(self)
        player.replay(memory["history"] if memory else [])
        return player

    def enlarged(self, player: Player, arms: int, pulls: int) -> Player:
        return player

    def memory(self, player: Player) -> Memory:
        assert isinstance(player, ObjectPlayer)
        return {"history": list(player.history)}


class ObjectPlayer:
    """An object may hold anything, so its memory is its history, which is played to it again.

    In that, a choice is noted as its arm, and a result as −1 − 2·arm − reward.
    """

    def __init__(self, rule: UsersClass) -> None:
        self.chooser = rule.make(np.random.default_rng(rule.seed))
        self.by_streaks, self.takes_arm = rule.by_streaks, rule.takes_arm
        self.names: list[int] = []
        """What the object calls each arm, which is any integer."""

        self.arms: dict[int, int] = {}
        self.heard: list[list[int]] = []
        """Each arm's failures and successes that the object has been told of."""

        self.history: list[int] = []
        self.arm = self.streak = 0

    def start(self, counts: Counts, now: Now) -> None:
        if len(self.names) != now.tried:
            raise ValueError("its history and its counts have different arms")

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        if not self.takes_arm and now.time > now.results:
            raise RuntimeError(NEEDS_ARM)
        return Choice(self.arm if self._select() < now.tried else NEW, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        for reward, known in enumerate((counts.failures[arm], counts.successes[arm])):
            if known > self.heard[arm][reward]:
                self._update(arm, reward)

    def replay(self, history: list[int]) -> None:
        for event in history:
            if event < 0:
                self._update(*divmod(-1 - event, 2))
            elif self._select() != event:
                raise InputError(
                    "the policy no longer makes the choices that it made before it was saved; "
                    "it has changed, or it uses randomness other than its rng"
                )

    def _select(self) -> int:
        if not self.streak:
            if (name := self.chooser.select()) not in self.arms:
                check_number(name)
                self.arms[name] = len(self.names)
                self.names.append(name)
                self.heard.append([0, 0])
            self.arm = self.arms[name]
        self.history.append(self.arm)
        return self.arm

    def _update(self, arm: int, reward: int) -> None:
        self.history.append(-1 - 2 * arm - reward)
        self.heard[arm][reward] += 1
        if self.takes_arm:
            self.chooser.update(reward, arm=self.names[arm])
        elif not self.by_streaks:
            self.chooser.update(reward)
        elif reward:
            self.streak += 1
        else:
            self.chooser.streak(self.streak)
            self.streak = 0


def check_number(number: object) -> None:
    if not isinstance(number, Integral):
        raise RunError(f"select() must return an arm's number, not {number!r}")
