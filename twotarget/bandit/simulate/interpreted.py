"""Any object that chooses arms, in Python: a user's class, or any rule's agent."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.pools import mean
from twotarget.bandit.rules.users_class import NEEDS_ARM, UsersClass, check_number
from twotarget.bandit.simulate import leader
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.streams import stream, streams
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_HORIZON_BY_RUNS, past_limit, too_many_draws

CALL_SECONDS = 1e-6
START_SECONDS = 0.02
"""A user's code may be far slower than it looks. A high guess keeps its blocks small."""

CHUNK = 2**12


class InPython(Engine[UsersClass]):
    def serves(self) -> bool:
        return isinstance(self.rule, UsersClass)

    def effort(self, horizon: int) -> Effort:
        calls = prospects(self.world.reservoir, horizon)[1] if self.rule.by_streaks else horizon
        return Effort(calls, START_SECONDS + calls * CALL_SECONDS)

    def obstacle(self, horizon: int) -> str | None:
        if self.world.batch > 1 and not self.rule.takes_arm:
            return f"it cannot play in batches: {NEEDS_ARM}"
        by_runs = self.rule.by_streaks and not self.world.supply
        limit = MAX_HORIZON_BY_RUNS if by_runs else MAX_HORIZON_BY_PULLS
        too_long = past_limit(horizon, limit, "this policy's simulation")
        return too_long or too_many_draws(self.effort(horizon).draws, MAX_HORIZON_BY_PULLS)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        loop = _Run.by_streaks if self.rule.by_streaks else _Run.by_pulls

        def play(pools: Floats, floors: Floats) -> Floats:
            luck, choices = streams(rng, len(pools)), streams(rng, len(pools))
            runs = (
                _Run(self, times, stream(luck, i), pools[i], floors[i]) for i in range(len(pools))
            )
            return np.array(
                [run.play(loop, self.rule.make(stream(choices, i))) for i, run in enumerate(runs)]
            )

        return self.drawn(rng, size, 0, play)


class _Arm:
    __slots__ = ("chance", "failures", "successes", "wait")

    def __init__(self, chance: float) -> None:
        self.chance, self.successes, self.failures = chance, 0, 0
        self.wait = -1 / math.log1p(-max(chance, 1e-200)) if chance < 1 else 0.0


class _NoArmLeft(Exception):
    """The player asked for an arm that does not exist."""


class _Run:
    """The two inner loops are as bare as they can be, since the rest is the user's."""

    def __init__(
        self, engine: InPython, times: Ints, rng: Generator, pool: Floats, floor: float
    ) -> None:
        self.engine, self.world, self.times, self.rng = engine, engine.world, times, rng
        self.pool, self.floor = pool, float(floor)
        self.unused = iter(self.pool.tolist()) if self.world.supply else self._endless()
        self.arms: dict[int, _Arm] = {}
        self.waiting: list[tuple[int, int]] = []
        self.totals, self.written = np.empty((len(times) - 1, 3)), 0

    def play(self, loop: Any, player: Any) -> Floats:
        try:
            loop(self, player)
        except _NoArmLeft:
            self._fall_back()
        return self.totals

    def by_pulls(self, player: Any) -> None:
        select, update, find = player.select, player.update, self.arms.get
        waiting, batch, takes_arm = self.waiting, self.world.batch, self.engine.rule.takes_arm
        for lucks in self._stretches():
            for luck in lucks:
                arm = find(number := select()) or self._meet(number)
                if luck < arm.chance:
                    reward = 0
                    arm.failures += 1
                else:
                    reward = 1
                    arm.successes += 1
                if not takes_arm:
                    update(reward)
                    continue
                waiting.append((reward, number))
                if len(waiting) == batch:
                    for reward, number in waiting:
                        update(reward, arm=number)
                    waiting.clear()

    def by_streaks(self, player: Any) -> None:
        select, streak, find = player.select, player.streak, self.arms.get
        time, due, size = 0, int(self.times[0]), 32
        while True:
            for luck in self.rng.standard_exponential(size := min(2 * size, CHUNK)).tolist():
                arm = find(number := select()) or self._meet(number)
                successes = int(luck * arm.wait)
                while time + successes + 1 >= due:
                    self._write(arm, due - time, failed=due > time + successes)
                    if self.written == len(self.totals):
                        return
                    due = int(self.times[self.written])
                time += successes + 1
                arm.successes += successes
                arm.failures += 1
                streak(successes)

    def _stretches(self) -> Iterator[list[float]]:
        """A uniform number for each pull, with a pause at each time to write it down."""
        time, size = 0, 32
        lucks: list[float] = []
        for due in self.times[:-1].tolist():
            while time < due:
                lucks = lucks or self.rng.random(size := min(2 * size, CHUNK)).tolist()
                stretch, lucks = lucks[: due - time], lucks[due - time :]
                yield stretch
                time += len(stretch)
            self._write()

    def _endless(self) -> Iterator[float]:
        while True:
            yield from self.world.reservoir.draw(self.rng, max(len(self.arms), 64)).tolist()

    def _meet(self, number: int) -> _Arm:
        if type(number) is not int:
            check_number(number)
        if (chance := next(self.unused, None)) is None:
            raise _NoArmLeft
        self.arms[number] = arm = _Arm(chance)
        return arm

    def _sums(self) -> tuple[int, int, float]:
        """The pulls, failures and regret so far."""
        floor, arms = self.floor, self.arms.values()
        lost = sum([arm.failures for arm in arms])
        regret = sum([(arm.successes + arm.failures) * (arm.chance - floor) for arm in arms])
        return lost + sum([arm.successes for arm in arms]), lost, regret

    def _write(self, playing: _Arm | None = None, pulls: int = 0, failed: bool = False) -> None:
        """Write down the next time, which may fall within a streak that is not yet counted."""
        _, lost, regret = self._sums()
        regret += pulls * (playing.chance - self.floor) if playing else 0
        self.totals[self.written] = regret, len(self.arms), lost + failed
        self.written += 1

    def _fall_back(self) -> None:
        """The leader by known results plays out the batch, and compiled code does the rest."""
        prior, known = self.engine.prior, dict.fromkeys(self.arms, (0, 0))
        for reward, number in self.waiting:
            known[number] = known[number][0] + reward, known[number][1] + 1

        def known_mean(number: int) -> float:
            arm, (wins, pulls) = self.arms[number], known[number]
            return mean(arm.successes - wins, arm.successes + arm.failures - pulls, 0, prior)[0]

        best, time = self.arms[max(self.arms, key=known_mean)], self._sums()[0]
        while time % self.world.batch and self.written < len(self.totals):
            failed, time = self.rng.random() < best.chance, time + 1
            best.failures += failed
            best.successes += not failed
            if time == self.times[self.written]:
                self._write()
        counts = [(arm.successes, arm.successes + arm.failures) for arm in self.arms.values()]
        records, clock = np.ascontiguousarray(np.transpose(counts)), (*self._sums(), self.written)
        log = self.times, self.totals, int(self.rng.integers(2**62))
        setting = self.floor, records, prior, self.world.batch
        leader.take_over(self.rng, self.pool, *setting, clock, log, 0)
