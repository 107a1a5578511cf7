"""Algorithm 2 of Bonald and Proutière (2013): two targets that rise as time passes.

An arm is tested at its first and m-th failure, against the targets of that moment. If it passes
both, it is exploited until either target outgrows the successes that it showed. Targets are roots
of the time, so each test gives the pull at which that will happen: the arm's expiry.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Ints
from twotarget.bandit.policies.declare import M, policy
from twotarget.bandit.policies.two_target import limit, two_targets
from twotarget.bandit.roots import log
from twotarget.bandit.rules.player import NEVER, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.bandit.rules.visits import LEAVE, Tests, Visit
from twotarget.bandit.theory import Tail
from twotarget.compiled import with_methods

SHORT_RUN = 128


@dataclass
class ExpiringVisit(Visit):
    first_expiry: int = 0
    """The pull at which the first target outgrows the arm's first run of successes."""


@with_methods
class RisingTwoTargets(NamedTuple):
    m: int
    beta: float
    log_scale: float
    """ln(β/α). After pull t, the targets are roots of t over e to this power."""

    first_expiries: Ints
    """By an arm's first run of successes, for the short runs that nearly all arms have."""

    visit: ExpiringVisit

    def start(self, counts: Counts, now: Now) -> None:
        pass

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        time, visit = now.results, self.visit
        if not just_failed:  # It is new, or has expired.
            return LEAVE if failures else Limit(1, NEVER)
        if failures == 1:
            if successes < len(self.first_expiries):
                visit.first_expiry = self.first_expiries[successes]
            else:
                visit.first_expiry = time_of_root(successes + 1.0, self.beta + 2, self.log_scale)
            return Limit(self.m - 1, NEVER) if time < visit.first_expiry else LEAVE
        expiry = time_of_root((successes + 1) / self.m, self.beta + 1, self.log_scale)
        if time >= expiry:
            return LEAVE
        # The first target is looked at again only after the next pull.
        return Limit(NEVER, max(min(visit.first_expiry, expiry) - time, 1))

    def next_arm(self, counts: Counts, now: Now) -> int:
        return REPLACEMENT


def time_of_root(root: float, degree: float, log_scale: float) -> int:
    """The first t at which (t/scale)^(1/degree) reaches this root."""
    log_time = min(degree * math.log(root) + log_scale, 42)  # e^42 is beyond every horizon.
    return math.ceil(math.exp(log_time) * (1 - 1e-13))  # Rounding must not carry a whole t up.


@dataclass(frozen=True)
class Anytime(Scheduled):
    tail: Tail
    m: int
    visit = ExpiringVisit

    def targets(self, time: int) -> tuple[int, int]:
        """The targets after this pull, counted from 1 over all arms."""
        return two_targets(self.tail.alpha * time / self.tail.beta, self.tail.beta, self.m)

    def at(self, time: int) -> Schedule:
        return Schedule(dict(zip((1, self.m), self.targets(time), strict=True)))

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        assert isinstance(visit, ExpiringVisit)
        beta, log_scale = float(self.tail.beta), log(self.tail.beta / self.tail.alpha)
        expiries = [time_of_root(run + 1.0, beta + 2, log_scale) for run in range(SHORT_RUN)]
        return RisingTwoTargets(self.m, beta, log_scale, np.array(expiries), visit)


@policy("two-target-anytime", limit=lambda tail, m: limit(tail, m, tail.beta))
def two_target_anytime(tail: Tail, m: M = 3) -> Anytime:
    """Algorithm 2: the same two tests for an unknown horizon, with targets that rise."""
    return Anytime(tail, m)
