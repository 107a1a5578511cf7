"""A schedule for each time, for runs whose horizon is unknown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.schedule import Schedule, Scheduled, Stages

REFRESHES = 32
"""For each doubling of time. With only two, regret shows a sawtooth of 2%."""

_TIMES = np.unique(np.ceil(2 ** (np.arange(61 * REFRESHES) / REFRESHES)).astype(np.int64))


@dataclass(frozen=True, eq=False)
class Rising(Scheduled):
    """The arm is tested at each failure and at each refresh, on the successes that it has then."""

    source: Callable[[int], Schedule]
    tests: Floats
    """Rows of stage, failure and target, for the first so many refreshes."""

    @staticmethod
    def tabulate(source: Callable[[int], Schedule], time: int) -> Floats:
        """The tests of each refresh up to this time. Each opens with one that nothing fails."""
        stages = []
        for stage, refresh in enumerate(_TIMES[: _stage(time) + 1].tolist()):
            schedule = source(refresh)
            failures, targets = np.append(0, schedule.failures), np.append(0, schedule.targets)
            stages.append([np.full(len(failures), stage), failures, targets])
        return np.hstack(stages).astype(float)

    def at(self, time: int) -> Schedule:
        stages, stage = self.data(time), _stage(time)
        part = slice(*stages.starts[stage : stage + 2])
        return Schedule.of(stages.failures[part], stages.targets[part])

    def data(self, time: int) -> Stages:
        if time >= self._stages[0].ends[-1]:  # Only an agent outlives its table.
            self._stages[0] = _staged(self.tabulate(self.source, 2 * time))
        return self._stages[0]

    @cached_property
    def _stages(self) -> list[Stages]:
        return [_staged(self.tests)]


def _stage(time: int) -> int:
    return max(int(np.searchsorted(_TIMES, time, side="right")) - 1, 0)


def _staged(tests: Floats) -> Stages:
    stage, failures, targets = tests.astype(np.int64)
    starts: Ints = np.searchsorted(stage, np.arange(stage[-1] + 2))
    return Stages(_TIMES[1 : len(starts)].copy(), starts, failures.copy(), targets.copy())
