"""What every agent knows of its arms."""

from array import array
from collections import deque
from typing import Any

import numpy as np

from twotarget.arrays import Floats


class Record:
    """Counts for each arm that has been handed out. `pulls` includes those that are waiting."""

    def __init__(self) -> None:
        self.successes, self.failures, self.pulls = array("q"), array("q"), array("q")
        self.waiting: deque[int] = deque()
        """The arm of each pull that has no result yet, oldest first."""

        self.time = self.lost = 0
        """The results so far, and the failures among them."""

    def __len__(self) -> int:
        return len(self.pulls)

    def add_arm(self) -> None:
        for counts in (self.successes, self.failures, self.pulls):
            counts.append(0)

    def arrays(self) -> Floats:
        """Successes, failures and pulls."""
        return np.array(
            [np.frombuffer(x, np.int64) for x in (self.successes, self.failures, self.pulls)], float
        )

    def state(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("successes", "failures", "waiting")}
        return lists | {"time": self.time}

    def restore(self, state: dict[str, Any]) -> None:
        self.successes, self.failures = (
            array("q", state["successes"]),
            array("q", state["failures"]),
        )
        self.pulls = array("q", map(sum, zip(self.successes, self.failures, strict=True)))
        self.waiting = deque(state["waiting"])
        if min([0, *self.successes, *self.failures, *self.waiting]) < 0:
            raise ValueError("a count is negative")
        self.time, self.lost = int(state["time"]), sum(self.failures)
        for arm in self.waiting:
            self.pulls[arm] += 1
