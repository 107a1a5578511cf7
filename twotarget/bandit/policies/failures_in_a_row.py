"""Herschkorn, Peköz and Ross (1996), whose failure rate tends to 0 on any reservoir with θ* = 1."""

from dataclasses import dataclass
from typing import NamedTuple

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.base import Work
from twotarget.bandit.rules.player import NEVER, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.visits import LEAVE, Tests, Visit, Visiting
from twotarget.bandit.world import World
from twotarget.compiled import with_methods


@dataclass
class StreakVisit(Visit):
    in_a_row: int = 0
    successes: int = 0
    """The arm's failures in a row, and its successes, as of its latest failure."""


@with_methods
class GrowingStreaks(NamedTuple):
    visit: StreakVisit

    def start(self, counts: Counts, now: Now) -> None:
        pass

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        visit = self.visit
        if not just_failed or successes > visit.successes:
            visit.in_a_row, visit.successes = 0, successes
        visit.in_a_row += just_failed
        return LEAVE if just_failed and visit.in_a_row >= now.tried else Limit(1, NEVER)

    def next_arm(self, counts: Counts, now: Now) -> int:
        return REPLACEMENT


class FailuresInARow(Visiting):
    visit = StreakVisit

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        assert isinstance(visit, StreakVisit)
        return GrowingStreaks(visit)

    def work(self, world: World, horizon: int) -> Work:
        """A step for each failure, of which there are fewer than in random play."""
        return Work(1 + horizon * (world.floor + world.reservoir.mean_gap()), 12)


@policy("failures-in-a-row", reserved=False)
def failures_in_a_row() -> FailuresInARow:
    """Leave the i-th arm after i failures in a row (Herschkorn, Peköz and Ross, 1996)."""
    return FailuresInARow()
