"""Rules that stay with one arm for a while, and then take another."""

import math
from typing import Any

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Rule
from twotarget.limits import MAX_DRAWS

NOTES = 2
"""A walk may keep this many numbers of its own through a run. They start at 0."""


class Walk(Rule):
    """Three plain functions of `data`, which the agent calls and the engine compiles.

    In batches, an arm that `watch` leaves is still played to the end of the batch.
    """

    max_steps: float = MAX_DRAWS

    def data(self, time: int) -> Any:
        """The constants that the functions need, up to this pull at least."""
        raise NotImplementedError

    def steps(self, reservoir: Reservoir, horizon: int) -> float:
        """About how many times a run calls `watch`."""
        raise NotImplementedError

    @staticmethod
    def watch(
        data: Any, notes: Floats, time: int, successes: int, failures: int, spent: bool
    ) -> tuple[int, int]:
        """The arm's patience, in failures, and a time. It is watched again when either runs out.

        A patience of 0 leaves the arm. `spent` says whether the last pull used up its patience.
        """
        raise NotImplementedError

    @staticmethod
    def rank(data: Any, successes: int, failures: int, best: float) -> float:
        """Where an arm that was left stands among the others, least first. Infinity forgets it."""
        return math.inf

    @staticmethod
    def recalls(data: Any, notes: Floats, best: float, time: int, tried: int, lost: int) -> bool:
        """Whether to go back to the arm of `best` rank, rather than take a new one."""
        return False
