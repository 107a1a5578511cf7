"""The two-target rule for an unknown horizon, whose targets rise as time passes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.roots import Real, floor_root, log
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.bandit.theory import Tail

Constants = tuple[int, float, float]
"""m, β and ln(β/α)."""


def two_targets(x: Real, beta: Real, m: int) -> tuple[int, int]:
    """ℓ1 = ⌊x^(1/(β+2))⌋ and ℓ2 = ⌊m·x^(1/(β+1))⌋."""
    return floor_root(x, beta + 2), floor_root(x, beta + 1, times=m)


@dataclass(frozen=True)
class Anytime(Scheduled):
    """Tests at an arm's first and m-th failure, against the targets of that moment.

    An arm that passes both is exploited until either target outgrows what it showed.
    """

    tail: Tail
    m: int

    def targets(self, time: int) -> tuple[int, int]:
        """The targets after this pull, counted from 1 over all arms."""
        return two_targets(self.tail.alpha * time / self.tail.beta, self.tail.beta, self.m)

    def at(self, time: int) -> Schedule:
        return Schedule(dict(zip((1, self.m), self.targets(time), strict=True)))

    def data(self, time: int) -> Constants:
        return self.m, float(self.tail.beta), log(self.tail.beta / self.tail.alpha)

    @staticmethod
    def watch(
        data: Any, notes: Floats, time: int, successes: int, failures: int, spent: bool
    ) -> tuple[int, int]:
        """Notes the pull at which the arm expires."""
        m = data[0]
        if spent and failures == 1:
            notes[0] = first_outgrown(data, successes)
            return m - 1 if time < notes[0] else 0, NEVER
        if spent:
            expiry = second_outgrown(data, successes)
            # The first target is looked at again only after the next pull.
            notes[0] = max(min(notes[0], expiry), time + 1) if time < expiry else time
        if 0 < failures < m:
            return m - failures, NEVER
        if failures:
            return NEVER if time < notes[0] else 0, int(notes[0])
        return 1, NEVER


def first_outgrown(data: Constants, successes: Any) -> Any:
    """The first pull after which ℓ1 exceeds these successes."""
    return _reaches(successes + 1.0, data[1] + 2, data[2])


def second_outgrown(data: Constants, successes: Any) -> Any:
    """The first pull after which ℓ2 exceeds these successes."""
    return _reaches((successes + 1) / data[0], data[1] + 1, data[2])


def _reaches(root: Any, degree: float, log_scale: float) -> Any:
    # Rounding must not carry a whole number up to the next, nor a time beyond NEVER.
    return np.ceil(np.exp(np.minimum(degree * np.log(root) + log_scale, 42)) * (1 - 1e-13))
