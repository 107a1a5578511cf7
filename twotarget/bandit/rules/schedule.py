"""The target schedule, which most policies here turn out to be."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.walk import Walk
from twotarget.errors import InputError

ALWAYS = NEVER
"""A target that no arm meets within any horizon."""


class Stages(NamedTuple):
    """Schedules one after another, each in force until the pull at which it `ends`."""

    ends: Ints
    starts: Ints
    """Where each one's tests start among all the failures and targets."""

    failures: Ints
    targets: Ints


class Scheduled(Walk):
    """A rule that holds its arm to a schedule, and never returns to one."""

    def at(self, time: int) -> "Schedule":
        """The schedule in force after this pull."""
        raise NotImplementedError

    @staticmethod
    def watch(
        data: Stages, notes: Floats, time: int, successes: int, failures: int, spent: bool
    ) -> tuple[int, int]:
        """The arm may go on to the failure of the first target that it has not met."""
        stage = int(notes[0])
        while time >= data.ends[stage]:
            notes[0] = stage = stage + 1
        met, unmet = data.starts[stage], data.starts[stage + 1]
        while met < unmet:
            middle = (met + unmet) >> 1
            passed = data.targets[middle] <= successes
            met, unmet = (middle + 1, unmet) if passed else (met, middle)
        fatal = data.failures[unmet] if unmet < data.starts[stage + 1] else NEVER
        return max(fatal - failures, 0), data.ends[stage]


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
    def of(cls, failures: Ints | Floats, targets: Ints | Floats) -> "Schedule":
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

    def within(self, horizon: int) -> "Schedule":
        """The same rule, with no deadline past the horizon and no test that is out of reach."""
        overdue = np.searchsorted(self.deadlines, horizon)
        failures, targets = self.failures[: overdue + 1], self.targets[: overdue + 1]
        return Schedule.of(failures, np.minimum(targets, horizon - failures + 1))

    def at(self, time: int) -> "Schedule":
        return self

    def data(self, time: int) -> Stages:
        return Stages(np.array([NEVER]), np.array([0, len(self)]), self.failures, self.targets)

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
