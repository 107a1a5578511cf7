"""The target schedule, which most policies here turn out to be."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.base import Work
from twotarget.bandit.rules.effort import outlook
from twotarget.bandit.rules.player import NEVER, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.visits import Visit, Visiting
from twotarget.bandit.world import World
from twotarget.compiled import with_methods
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_RUNS

ALWAYS = NEVER
"""A target that no arm meets within any horizon."""

REFRESHES = 32
"""Of a rising schedule, for each doubling of time. With only two, regret has a sawtooth of 2%."""


@dataclass
class Stage:
    number: int = 0


@with_methods
class Targets(NamedTuple):
    """Schedules one after another, each in force for one stage of the run."""

    ends: Ints
    """By stage, the time at which the next one takes over."""

    firsts: Ints
    """By stage, where its tests begin among all the `failures` and `targets`."""

    failures: Ints
    targets: Ints
    stage: Stage

    def start(self, counts: Counts, now: Now) -> None:
        self.stage.number = 0

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        """No test can drop the arm before the failure of the first target that it has not met."""
        while now.results >= self.ends[self.stage.number]:
            self.stage.number += 1
        last = self.firsts[self.stage.number + 1]
        met, unmet = self.firsts[self.stage.number], last
        while met < unmet:
            middle = (met + unmet) // 2
            met, unmet = (middle + 1, unmet) if self.targets[middle] <= successes else (met, middle)
        fatal = self.failures[unmet] if unmet < last else NEVER
        return Limit(fatal - failures, self.ends[self.stage.number] - now.results)

    def next_arm(self, counts: Counts, now: Now) -> int:
        return REPLACEMENT


class Scheduled(Visiting):
    """A rule that holds its arm to a schedule, and never returns to one."""

    def at(self, time: int) -> Schedule:
        """The schedule in force after this pull."""
        raise NotImplementedError

    def work(self, world: World, horizon: int) -> Work:
        """As for the last schedule, in the share of its arms that the world allows."""
        ahead = outlook(self.at(horizon), world.reservoir, horizon)
        share = min(ahead.arms, horizon / world.batch, world.supply or math.inf) / ahead.arms
        steps = share * sum(ahead.beyond(0)) + self.one_run * REFRESHES * math.log2(horizon)
        return Work(min(steps, horizon) + 3, 30, MAX_HORIZON_BY_RUNS)


@dataclass(frozen=True, init=False, eq=False)
class Schedule(Scheduled):
    """At an arm's j-th failure, drop it for good unless it has ℓ_j successes.

    Give ℓ_1, ℓ_2, … as a list, or as a mapping from j to ℓ_j. A target of infinity always drops.
    An arm that passes its last target is kept to the horizon.

    Only the tests that can drop an arm are stored, so `failures` and `targets` both rise strictly.
    """

    failures: Ints
    targets: Ints
    one_run = False

    def __init__(self, targets: Mapping[int, float] | Iterable[float]) -> None:
        tests = dict(targets) if isinstance(targets, Mapping) else dict(enumerate(targets, 1))
        failures = [_count(failure, 1, "a failure's number") for failure in tests]
        needed = [_count(target, 0, "a target") for target in tests.values()]
        self._keep_binding(np.array(failures, np.int64), np.array(needed, np.int64))

    @classmethod
    def of(cls, failures: Ints | Floats, targets: Ints | Floats) -> Schedule:
        """The schedule that makes all these tests, which may come in any order."""
        schedule = cls.__new__(cls)
        schedule._keep_binding(failures.astype(np.int64), targets.astype(np.int64))
        return schedule

    def _keep_binding(self, failures: Ints, targets: Ints) -> None:
        order = np.lexsort((-targets, failures))
        failures, targets = failures[order], targets[order]
        already_met = np.maximum.accumulate(np.append(0, targets))[:-1]
        binding = (targets > already_met) & (failures < ALWAYS)
        object.__setattr__(self, "failures", failures[binding])
        object.__setattr__(self, "targets", targets[binding])

    @property
    def deadlines(self) -> Ints:
        """An arm passes a test just if it has not had that failure by this pull."""
        return self.targets + self.failures - 1

    def within(self, horizon: int) -> Schedule:
        """The same rule, with no deadline past the horizon and no test that is out of reach."""
        overdue = np.searchsorted(self.deadlines, horizon)
        failures, targets = self.failures[: overdue + 1], self.targets[: overdue + 1]
        return Schedule.of(failures, np.minimum(targets, horizon - failures + 1))

    def at(self, time: int) -> Schedule:
        return self

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Targets:
        ends, firsts = np.array([NEVER]), np.array([0, len(self)])
        return Targets(ends, firsts, self.failures, self.targets, Stage())

    def tests(self) -> dict[int, int]:
        """The target at each failure that has one."""
        return dict(zip(self.failures.tolist(), self.targets.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.failures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> bytes:
        return self.failures.tobytes() + self.targets.tobytes()

    def __repr__(self) -> str:
        return f"Schedule({self.tests()})"


def _count(value: float, least: int, what: str) -> int:
    if isinstance(value, Real) and value >= ALWAYS:
        return ALWAYS
    if isinstance(value, Real) and value >= least and value % 1 == 0:
        return math.floor(value)
    raise InputError(f"{what} must be a whole number from {least}, not {value!r}")
