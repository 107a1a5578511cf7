"""The two-target rule for an unknown horizon, whose targets rise as time passes."""

from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.roots import Real, floor_root, log
from twotarget.bandit.theory import Tail


def two_targets(x: Real, beta: Real, m: int) -> tuple[int, int]:
    """ℓ1 = ⌊x^(1/(β+2))⌋ and ℓ2 = ⌊m·x^(1/(β+1))⌋."""
    return floor_root(x, beta + 2), floor_root(x, beta + 1, times=m)


@dataclass(frozen=True)
class Anytime:
    """Tests at an arm's first and m-th failure, against the targets of that moment.

    An arm that passes both is exploited until either target outgrows what it showed.
    """

    tail: Tail
    m: int

    def targets(self, time: int) -> tuple[int, int]:
        """The targets after this pull, counted from 1 over all arms."""
        return two_targets(self.tail.alpha * time / self.tail.beta, self.tail.beta, self.m)

    def first_outgrown(self, successes: Floats) -> Floats:
        """The first pull after which ℓ1 exceeds these successes."""
        return self._reaches(successes + 1, float(self.tail.beta + 2))

    def second_outgrown(self, successes: Floats) -> Floats:
        """The first pull after which ℓ2 exceeds these successes."""
        return self._reaches((successes + 1) / self.m, float(self.tail.beta + 1))

    def _reaches(self, root: Floats, degree: float) -> Floats:
        log_time = degree * np.log(root) + log(self.tail.beta / self.tail.alpha)
        # Rounding must not carry a whole number up to the next.
        return np.ceil(np.exp(np.minimum(log_time, 50)) * (1 - 1e-13))
