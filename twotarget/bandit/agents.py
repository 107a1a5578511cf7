"""The pull-by-pull engine: the definition that the other two are tested against."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Integral
from typing import Protocol

import numpy as np
from numpy.random import Generator

from twotarget.bandit.anytime import Anytime
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.errors import RunError


class Player(Protocol):
    """Anything that chooses arms."""

    def select(self) -> int: ...
    def update(self, reward: int) -> None: ...


class Agent(ABC):
    """Plays arms 0, 1, 2, … in turn, and never returns to one."""

    def __init__(self) -> None:
        self.time = self.arm = self.successes = self.failures = 0
        self._selected = False

    def select(self) -> int:
        """The arm to pull. A number not seen before asks for a new arm."""
        self._selected = True
        return self.arm

    def update(self, reward: int) -> None:
        """Report the selected arm's reward, 0 or 1."""
        if not self._selected:
            raise RuntimeError("each update() needs a select() before it")
        if (type(reward) is not int and np.ndim(reward)) or reward not in (0, 1):
            raise ValueError(f"a reward is 0 or 1, not {reward!r}")
        self._selected = False
        self.time += 1
        if reward:
            self.successes += 1
        else:
            self.failures += 1
        if self._drops(failed=not reward):
            self.arm += 1
            self.successes = self.failures = 0

    @abstractmethod
    def _drops(self, failed: bool) -> bool:
        """Whether to leave the arm, now that its last pull has been counted."""


class ScheduleAgent(Agent):
    """Any target schedule, and so Algorithm 1 of Bonald and Proutière (2013)."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.targets = schedule.tests()

    def _drops(self, failed: bool) -> bool:
        return failed and self.successes < self.targets.get(self.failures, 0)


class AnytimeAgent(Agent):
    """Algorithm 2 of Bonald and Proutière (2013)."""

    def __init__(self, rule: Anytime) -> None:
        super().__init__()
        self.rule = rule
        self.L1 = self.L2 = self.l1 = self.l2 = 0
        self._unchanged_until = 0

    def _drops(self, failed: bool) -> bool:
        if self.time > self._unchanged_until:
            self._update_targets()
        if failed and self.failures == 1:
            self.L1 = self.successes
            return self.L1 < self.l1
        if failed and self.failures == self.rule.m:
            self.L2 = self.successes
            return self.L2 < self.l2
        exploiting = self.failures >= self.rule.m
        return exploiting and (self.L1 < self.l1 or self.L2 < self.l2)

    def _update_targets(self) -> None:
        """Exact roots are slow, so look ahead for a stretch in which the targets stand still."""
        self.l1, self.l2 = targets = self.rule.targets(self.time)
        ahead = self.time // (self.l2 + 1)
        while ahead and self.rule.targets(self.time + ahead) != targets:
            ahead //= 2
        self._unchanged_until = self.time + ahead


def play(player: Player, reservoir: Reservoir, horizon: int, rng: Generator) -> tuple[int, int]:
    """One run's failures and arms tried."""
    new_arms = _new_arms(reservoir, rng)
    chances: dict[int, float] = {}
    failures = 0
    select, update = player.select, player.update
    for start in range(0, horizon, 2**14):
        for luck in rng.random(min(2**14, horizon - start)).tolist():
            arm = select()
            if type(arm) is not int and not isinstance(arm, Integral):
                raise RunError(f"select() must return an arm's number, not {arm!r}")
            if arm not in chances:
                chances[arm] = next(new_arms)
            failed = luck < chances[arm]
            failures += failed
            update(1 - failed)
    return failures, len(chances)


def _new_arms(reservoir: Reservoir, rng: Generator) -> Iterator[float]:
    while True:
        yield from reservoir.draw(rng, 64).tolist()
