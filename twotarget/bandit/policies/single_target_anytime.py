"""Algorithm 2 with one test. It is our reading of Teytaud, Gelly and Sebag's anytime rules (2007).

Once an arm has failed, it is kept only while its first run of successes meets the target that
`single-target` would have if the horizon were now.
"""

from dataclasses import dataclass
from typing import NamedTuple

from twotarget.bandit.policies.berry import run_scale, single_target
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.policies.two_target_anytime import time_of_root
from twotarget.bandit.roots import log
from twotarget.bandit.rules.player import NEVER, REPLACEMENT, Counts, Limit, Now
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.bandit.rules.visits import LEAVE, Tests, Visit
from twotarget.bandit.theory import Tail
from twotarget.compiled import with_methods


@with_methods
class RisingTarget(NamedTuple):
    degree: float
    log_scale: float
    """After pull t, the target is that root of t over e to this power."""

    def start(self, counts: Counts, now: Now) -> None:
        pass

    def test(self, successes: int, failures: int, now: Now, just_failed: bool) -> Limit:
        if not just_failed:  # It is new, or the target has outgrown its run.
            return LEAVE if failures else Limit(1, NEVER)
        outgrown = time_of_root(successes + 1.0, self.degree, self.log_scale)
        return Limit(NEVER, outgrown - now.results)

    def next_arm(self, counts: Counts, now: Now) -> int:
        return REPLACEMENT


@dataclass(frozen=True)
class SingleTargetAnytime(Scheduled):
    tail: Tail

    def at(self, time: int) -> Schedule:
        return single_target(time, self.tail)

    def tests_for(self, visit: Visit, arms: int, pulls: int) -> Tests:
        return RisingTarget(float(self.tail.beta + 1), -log(run_scale(self.tail)))


@policy("single-target-anytime", reserved=False)
def single_target_anytime(tail: Tail) -> SingleTargetAnytime:
    """single-target for an unknown horizon: the first run must keep up with a rising target."""
    return SingleTargetAnytime(tail)
