"""Rules that visit one arm at a time: they stay until it fails a test, and then take another.

In batches such a rule keeps its arm to the end of the batch, and reads the results in order.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from numpy.random import Generator

from twotarget.bandit.rules.base import Memory, Rule
from twotarget.bandit.rules.player import NEVER, Choice, Counts, Limit, Now, Player
from twotarget.compiled import with_methods
from twotarget.compiled.records import from_fields, to_fields

LEAVE = Limit(0, 0)
KEEP = Limit(NEVER, NEVER)


@dataclass
class Visit:
    """The present one, to the arm of the latest pull. A rule may add fields of its own."""

    over: bool = True
    failures_due: int = 0
    time_due: int = 0
    """The arm is next tested when it has had so many failures, or the run so many results."""


class Tests(Protocol):
    """What sets one such rule apart from another."""

    def start(self, counts: Counts, now: Now) -> None:
        """As a player's."""

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        """How long until this arm's next test, or LEAVE. It is also asked as a visit begins.

        `just_failed` says that the arm has come to the failure which the last test named.
        """

    def next_arm(self, counts: Counts, now: Now) -> int:
        """Where to go when a visit is over."""


@with_methods
class Visits(NamedTuple):
    tests: Tests
    visit: Visit

    def start(self, counts: Counts, now: Now) -> None:
        if not now.tried:
            self.visit.over = True
        self.tests.start(counts, now)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        visit, arm = self.visit, now.latest
        if visit.over:
            if now.rest_of_batch:
                return Choice(arm, Limit(NEVER, now.rest_of_batch))
            arm = self.tests.next_arm(counts, now)
        successes, failures = (counts.successes[arm], counts.failures[arm]) if arm >= 0 else (0, 0)
        if visit.over:
            self.test_arm(successes, failures, now, False)
        return Choice(arm, Limit(visit.failures_due - failures, visit.time_due - now.results))

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        if arm == now.latest and not self.visit.over:
            just_failed = counts.failures[arm] >= self.visit.failures_due
            if just_failed or now.results >= self.visit.time_due:
                self.test_arm(counts.successes[arm], counts.failures[arm], now, just_failed)

    def test_arm(self, successes: int, failures: int, now: Now, just_failed: bool) -> None:
        limit = self.tests.test(successes, failures, now, just_failed)
        self.visit.over = limit.failures <= 0 or limit.pulls <= 0
        self.visit.failures_due = min(failures + limit.failures, NEVER)
        self.visit.time_due = min(now.results + limit.pulls, NEVER)


class Visiting(Rule):
    waits_for_batch = True
    visit: ClassVar[type[Visit]] = Visit

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        raise NotImplementedError

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        visit = from_fields(self.visit, memory)
        return Visits(self.tests_for(visit, arms, pulls), visit)

    def memory(self, player: Player) -> Memory:
        assert isinstance(player, Visits)
        return to_fields(self.visit, player.visit)
