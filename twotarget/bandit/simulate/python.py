"""The engine for a user's class, in Python. Its loops are bare, since the rest is the user's."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.leader import Leader
from twotarget.bandit.rules.player import Counts
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.rules.users_class import NEEDS_ARM, UsersClass, check_number
from twotarget.bandit.simulate import loop
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.run import Arms, Log, Run, record
from twotarget.bandit.simulate.streams import begin_stream, streams
from twotarget.compiled import compiled_in_place
from twotarget.compiled.records import packed
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_HORIZON_BY_RUNS, past_limit, too_many_draws

CALL_SECONDS, START_SECONDS = 1e-6, 0.02
"""A user's code may be far slower than it looks. A high guess keeps its blocks small."""

FEWEST_DRAWS, MOST_DRAWS = 64, 4096
"""Random numbers are drawn ahead, in lots that double, so that a short run wastes few."""

_play_on = compiled_in_place(loop.play)


class InPython(Engine[UsersClass]):
    def serves(self) -> bool:
        return isinstance(self.rule, UsersClass)

    def effort(self, horizon: int) -> Effort:
        by_streaks = self.rule.by_streaks
        calls = prospects(self.world.reservoir, horizon).failures if by_streaks else horizon
        return Effort(calls, START_SECONDS + calls * CALL_SECONDS)

    def obstacle(self, horizon: int) -> str | None:
        if self.world.batch > 1 and not self.rule.takes_arm:
            return f"it cannot play in batches: {NEEDS_ARM}"
        by_runs = self.rule.by_streaks and not self.world.supply
        limit = MAX_HORIZON_BY_RUNS if by_runs else MAX_HORIZON_BY_PULLS
        too_long = past_limit(horizon, limit, "this policy's simulation")
        return too_long or too_many_draws(self.effort(horizon).draws, MAX_HORIZON_BY_PULLS)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        def play(chances: Floats, floors: Floats) -> Floats:
            totals = np.empty((len(chances), len(times) - 1, 3))
            worlds, choices = streams(rng, len(chances)), streams(rng, len(chances))
            for number, floor in enumerate(floors.tolist()):
                begin_stream(worlds, number)
                begin_stream(choices, number)
                run = _PythonRun(
                    self, chances[number], floor, Log(times, totals[number]), worlds.rng
                )
                run.play(self.rule.make(choices.rng))
            return totals

        return self.drawn(rng, size, 0, play)


class _Arm:
    __slots__ = ("chance", "failures", "mean_streak", "number", "successes")

    def __init__(self, number: int, chance: float) -> None:
        self.number, self.chance, self.successes, self.failures = number, chance, 0, 0
        # An exponential of this mean, rounded down, is the successes before a failure.
        self.mean_streak = -1 / math.log1p(-max(chance, 1e-200)) if chance < 1 else 0.0


class _NoArmLeft(Exception):
    """The user's object asked for an arm that does not exist."""


class _PythonRun:
    def __init__(
        self, engine: InPython, chances: Floats, floor: float, log: Log, rng: Generator
    ) -> None:
        self.engine, self.world, self.log, self.rng = engine, engine.world, log, rng
        self.run = Run(floor=floor)
        self.untried = iter(chances.tolist()) if self.world.supply else self._endless()
        self.arms: dict[int, _Arm] = {}
        """By the name that the user's object gave it, which is any integer."""

        self.waiting: list[tuple[int, int]] = []
        """The reward and the arm's name, for each pull of this batch."""

    def play(self, chooser: Any) -> None:
        try:
            (self._by_streaks if self.engine.rule.by_streaks else self._by_pulls)(chooser)
        except _NoArmLeft:
            self._follow_the_leader()

    def _by_pulls(self, chooser: Any) -> None:
        select, update, find = chooser.select, chooser.update, self.arms.get
        waiting, batch, takes_arm = self.waiting, self.world.batch, self.engine.rule.takes_arm
        for uniforms in self._uniforms_between_horizons():
            for u in uniforms:
                arm = find(name := select()) or self._add_arm(name)
                if u < arm.chance:
                    reward = 0
                    arm.failures += 1
                else:
                    reward = 1
                    arm.successes += 1
                if not takes_arm:
                    update(reward)
                    continue
                waiting.append((reward, name))
                if len(waiting) == batch:
                    for reward, name in waiting:
                        update(reward, arm=name)
                    waiting.clear()

    def _by_streaks(self, chooser: Any) -> None:
        select, streak, find = chooser.select, chooser.streak, self.arms.get
        time, due = 0, int(self.log.horizons[0])
        for lot in _lots():
            for exponential in self.rng.standard_exponential(lot).tolist():
                arm = find(name := select()) or self._add_arm(name)
                successes = int(exponential * arm.mean_streak)
                time += successes + 1
                arm.successes += successes
                arm.failures += 1
                while time >= due:
                    self._record(latest=arm.number, later_failures=int(time > due))
                    if self.run.recorded == len(self.log.totals):
                        return
                    due = int(self.log.horizons[self.run.recorded])
                streak(successes)

    def _uniforms_between_horizons(self) -> Iterator[list[float]]:
        """One for each pull. What is drawn does not depend on where the horizons are."""
        time, lots = 0, _lots()
        ahead: list[float] = []
        for horizon in self.log.horizons[:-1].tolist():
            while time < horizon:
                ahead = ahead or self.rng.random(next(lots)).tolist()
                uniforms, ahead = ahead[: horizon - time], ahead[horizon - time :]
                yield uniforms
                time += len(uniforms)
            self._record(latest=0, later_failures=0)

    def _endless(self) -> Iterator[float]:
        for lot in _lots():
            yield from self.world.reservoir.draw(self.rng, lot).tolist()

    def _add_arm(self, name: int) -> _Arm:
        if type(name) is not int:
            check_number(name)
        if (chance := next(self.untried, None)) is None:
            raise _NoArmLeft
        self.arms[name] = arm = _Arm(len(self.arms), chance)
        return arm

    def _count_up(self) -> tuple[list[float], list[int]]:
        """Bring the run's totals up to date, and give each arm's chance and pulls."""
        run, arms = self.run, self.arms.values()
        pulls = [arm.successes + arm.failures for arm in arms]
        run.time, run.failures = sum(pulls), sum([arm.failures for arm in arms])
        run.tried = run.stored = len(arms)
        return [arm.chance for arm in arms], pulls

    def _record(self, latest: int, later_failures: int) -> None:
        # Lists serve as arrays here. They are quicker in Python, and a streak may exceed 2^63.
        chances, pulls = cast(tuple[Any, Any], self._count_up())
        log = self.log._replace(horizons=self.log.horizons.tolist())
        self.run.latest = latest
        record(self.run, chances, pulls, log, later_failures)

    def _follow_the_leader(self) -> None:
        """Hand the rest of the run to the compiled loop, with this batch's results still hidden."""
        (chances, pulls), run, batch = self._count_up(), self.run, self.world.batch
        successes = np.array([arm.successes for arm in self.arms.values()])
        counts = Counts(successes.copy(), pulls - successes, np.array(pulls))
        for reward, name in self.waiting:
            (counts.successes if reward else counts.failures)[self.arms[name].number] -= 1
        hidden = counts.successes + counts.failures < counts.pulls
        run.waiting_arms, run.batch_end = int(hidden.sum()), run.time + -run.time % batch
        run.seed = int(self.rng.integers(2**62))
        arms = Arms(np.array(chances), successes, np.argsort(~hidden))
        leader = Leader(*self.engine.prior, MaxTree.of(len(pulls)))
        setting = loop.Setting(None, batch, delayed=batch > 1, end=0)
        _play_on(leader, setting, packed(run), arms, counts, self.log, self.rng)


def _lots() -> Iterator[int]:
    lot = FEWEST_DRAWS
    while True:
        yield lot
        lot = min(2 * lot, MOST_DRAWS)
