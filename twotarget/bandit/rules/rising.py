"""A schedule for each time, for runs whose horizon is unknown."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.schedule import REFRESHES, Schedule, Scheduled, Stage, Targets
from twotarget.bandit.rules.visits import Visit

_TIMES = np.unique(np.ceil(2 ** (np.arange(61 * REFRESHES) / REFRESHES)).astype(np.int64))
"""When each stage begins."""


@dataclass(frozen=True, eq=False)
class Rising(Scheduled):
    """The arm is tested at each failure and at each refresh, on the successes that it has then."""

    source: Callable[[int], Schedule]
    tests: Floats
    """Rows of stage, failure and target, for the first so many stages."""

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
        stage, failures, targets = self.tests
        now = stage == _stage(time)
        return (
            Schedule.of(failures[now], targets[now]) if now.any() else self.source(_refresh(time))
        )

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Targets:
        covered = _stage(pulls) <= self.tests[0, -1]  # Only an agent outlives the table.
        tests = self.tests if covered else self.tabulate(self.source, pulls)
        stage, failures, targets = np.ascontiguousarray(tests, np.int64)
        firsts = np.searchsorted(stage, np.arange(stage[-1] + 2))
        ends = np.append(_TIMES[1 : stage[-1] + 1], NEVER)  # A jump may go past the last horizon.
        return Targets(ends, firsts, failures, targets, Stage())


def _stage(time: int) -> int:
    return max(int(np.searchsorted(_TIMES, time, side="right")) - 1, 0)


def _refresh(time: int) -> int:
    return int(_TIMES[_stage(time)])
