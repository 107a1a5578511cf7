"""How each kind of rule chooses, given an agent's record."""

import heapq
import math
from typing import Any

from numpy.random import Generator

from twotarget.bandit.agents.record import Record
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.player import Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.users_class import NEEDS_ARM, UsersClass, check_number
from twotarget.bandit.rules.walk import NOTES, Walk
from twotarget.compiled import compiled
from twotarget.compiled.records import packed
from twotarget.errors import InputError


class Mind:
    """Whatever a rule remembers beyond the record is in `state`."""

    def __init__(self, rule: Any, record: Record, rng: Generator) -> None:
        self.rule, self.record, self.rng = rule, record, rng

    def choose(self) -> int:
        """An arm of the record, or the next number for a new one."""
        raise NotImplementedError

    def learn(self, arm: int, reward: int) -> None:
        """Hear of a result, which the record already holds."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up a state. The record has been restored, and the generator is as it began."""


class WalkMind(Mind):
    """It keeps its arm while results wait, and reads them as they come."""

    rule: Walk

    def __init__(self, *setting: Any) -> None:
        super().__init__(*setting)
        self.arm, self.patience, self.until = -1, 0, 0
        self.notes: Any = [0.0] * NOTES
        self.bench: list[tuple[float, int]] = []
        self.data = self.rule.data(0)

    def choose(self) -> int:
        if self.patience:
            return self.arm
        rule, record, bench, counts = self.rule, self.record, self.bench, (0, 0)
        if self.arm >= 0:
            best = bench[0][0] if bench else math.inf
            if (place := rule.rank(self.data, *self._counts(), best)) < math.inf:
                heapq.heappush(bench, (float(place), self.arm))
        self.arm = tried = len(record)
        if bench and rule.recalls(
            self.data, self.notes, bench[0][0], record.time, tried, record.lost
        ):
            self.arm = heapq.heappop(bench)[1]
            counts = self._counts()
        self.watch(*counts, spent=False)
        return self.arm

    def learn(self, arm: int, reward: int) -> None:
        if arm == self.arm and self.patience:
            self.patience -= not reward
            if not self.patience or self.record.time >= self.until:
                self.watch(*self._counts(), spent=not self.patience)

    def _counts(self) -> tuple[int, int]:
        return self.record.successes[self.arm], self.record.failures[self.arm]

    def watch(self, successes: int, failures: int, spent: bool) -> None:
        if (time := self.record.time) >= self.until:
            self.data = self.rule.data(time)
        patience, until = self.rule.watch(self.data, self.notes, time, successes, failures, spent)
        self.patience, self.until = int(patience), int(until)

    def state(self) -> dict[str, Any]:
        # Floats, since JSON readers in other languages lose an integer's digits anyway.
        numbers = {"patience": float(self.patience), "until": float(self.until)}
        notes, bench = list(map(float, self.notes)), list(map(list, self.bench))
        return {"arm": self.arm, **numbers, "notes": notes, "bench": bench}

    def restore(self, state: dict[str, Any]) -> None:
        self.arm, self.patience, self.until = (int(state[k]) for k in ("arm", "patience", "until"))
        self.notes, self.bench = list(state["notes"]), [(x, arm) for x, arm in state["bench"]]
        self.data = self.rule.data(self.record.time)
        if self.arm >= len(self.record):
            raise ValueError("its arm is not in its record")


class LeaderMind(Mind):
    """Once the arms have run out: the highest posterior mean, from the known results."""

    rule: tuple[float, float]

    def choose(self) -> int:
        (a, b), (successes, failures, _) = self.rule, self.record.arrays()
        return int(((a + successes) / (a + b + (successes + failures))).argmax())


class PlayedMind(Mind):
    """Asks a rule's player."""

    def __init__(self, *setting: Any) -> None:
        super().__init__(*setting)
        self.player = self.rule.player(self.rule.arms, 0, {})
        self.machine = self.rule.compiles_agent
        self.player = packed(self.player) if self.machine else self.player

    def choose(self) -> int:
        record, tried = self.record, len(self.record)
        counts = Counts.zeros(self.rule.arms)
        for mine, theirs in zip(counts, record.arrays(), strict=True):
            mine[:tried] = theirs
        now = Now(record.time + len(record.waiting), record.time, record.lost, tried, 0, 1, 0)
        arm = (_compiled_afresh if self.machine else _afresh)(self.player, counts, now, self.rng)
        return tried if arm < 0 else int(arm)


def _afresh(player: Player, counts: Counts, now: Now, rng: Generator) -> int:
    player.start(counts, now)
    return player.choose(counts, now, rng).arm


_compiled_afresh = compiled(_afresh)


class PlayerMind(Mind):
    """An object may hold anything, so its state is its history, which is played to it again.

    A choice is noted as its arm, and a result as −1 − 2·arm − reward.
    """

    rule: UsersClass

    def __init__(self, *setting: Any) -> None:
        super().__init__(*setting)
        self.player = self.rule.make(self.rng)
        self.by_streaks, self.takes_arm = self.rule.by_streaks, self.rule.takes_arm
        self.arms: dict[int, int] = {}
        self.numbers: list[int] = []
        """The player's own number for each arm."""

        self.history: list[int] = []
        self.arm = self.streak = 0

    def choose(self) -> int:
        if not self.takes_arm and self.history and self.history[-1] >= 0:
            raise RuntimeError(NEEDS_ARM)
        if not self.streak:
            if (number := self.player.select()) not in self.arms:
                check_number(number)
                self.arms[number] = len(self.numbers)
                self.numbers.append(number)
            self.arm = self.arms[number]
        self.history.append(self.arm)
        return self.arm

    def learn(self, arm: int, reward: int) -> None:
        self.history.append(-1 - 2 * arm - reward)
        if self.takes_arm:
            self.player.update(reward, arm=self.numbers[arm])
        elif not self.by_streaks:
            self.player.update(reward)
        elif reward:
            self.streak += 1
        else:
            self.player.streak(self.streak)
            self.streak = 0

    def state(self) -> dict[str, Any]:
        return {"history": list(self.history)}

    def restore(self, state: dict[str, Any]) -> None:
        for event in state["history"]:
            if event < 0:
                self.learn(*divmod(-1 - event, 2))
            elif self.choose() != event:
                raise InputError(
                    "the policy no longer makes the choices that it made before it was saved; "
                    "it has changed, or it uses randomness other than its rng"
                )


MINDS: dict[type[Rule], type[Mind]] = {
    Walk: WalkMind,
    UsersClass: PlayerMind,
    Pool: PlayedMind,
}
