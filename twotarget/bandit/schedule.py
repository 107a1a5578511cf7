"""The target schedule, which most policies here turn out to be."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from twotarget.arrays import Ints
from twotarget.errors import InputError

ALWAYS = 2**62
"""A target that no arm meets within any horizon."""


@dataclass(frozen=True, init=False, eq=False)
class Schedule:
    """At an arm's j-th failure, drop it for good unless it has ℓ_j successes.

    Give ℓ_1, ℓ_2, … as a list, or as a mapping from j to ℓ_j. A target of infinity always drops.
    An arm that passes its last target is kept to the horizon.

    Only the tests that can drop an arm are stored, so `failures` and `targets` both rise strictly.
    """

    failures: Ints
    targets: Ints

    def __init__(self, targets: Mapping[int, float] | Iterable[float]) -> None:
        tests = dict(targets) if isinstance(targets, Mapping) else dict(enumerate(targets, 1))
        failures = [_count(failure, 1, "a failure's number") for failure in tests]
        needed = [_count(target, 0, "a target") for target in tests.values()]
        self._keep_binding(np.array(failures, np.int64), np.array(needed, np.int64))

    @classmethod
    def of(cls, failures: Ints, targets: Ints) -> "Schedule":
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

    def tests(self) -> dict[int, int]:
        """The target at each failure that has one."""
        return dict(zip(self.failures.tolist(), self.targets.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.failures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self.tests() == other.tests()

    def __repr__(self) -> str:
        return f"Schedule({self.tests()})"


def _count(value: float, least: int, what: str) -> int:
    if isinstance(value, Real) and value >= ALWAYS:
        return ALWAYS
    if isinstance(value, Real) and value >= least and value % 1 == 0:
        return math.floor(value)
    raise InputError(f"{what} must be a whole number from {least}, not {value!r}")
