"""How much work it is to simulate a policy, for limits and block sizes."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from twotarget.bandit.anytime import Anytime
from twotarget.bandit.exact.trials import MAX_FAILURES, trial
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.simulate.schedule import first_test


class Effort(NamedTuple):
    """What one run takes."""

    arms: float
    steps: float
    """Jumps from one test to another, by the arms that get through the screen."""

    @property
    def draws(self) -> float:
        """A step costs as much as fifty screened arms."""
        return self.arms + 50 * self.steps

    @property
    def seconds(self) -> float:
        return 2e-9 * self.draws

    @property
    def overhead(self) -> float:
        """Runs step together, so a block pays numpy's overhead for its longest run."""
        return 4e-4 * self.steps


def effort(schedule: Schedule, reservoir: Reservoir, horizon: int) -> Effort:
    tests = schedule.within(horizon)
    if not len(tests) or tests.failures[0] > MAX_FAILURES:
        arms = 1 + horizon / int(tests.failures.min(initial=horizon))
        return Effort(arms, arms)
    # The first test and a later one say enough about how long the search takes.
    reach = MAX_FAILURES if len(tests) == 2 else 32
    ends = [0, max(int((tests.failures <= reach).sum()) - 1, 0)]
    outline = trial(Schedule.of(tests.failures[ends], tests.targets[ends]), reservoir)
    arms = 1 / max(outline.kept, outline.pulls / horizon)
    through = arms * first_test(tests, reservoir).pass_chance
    return Effort(arms, 1 + through * math.log2(1 + len(tests)) + math.sqrt(len(tests)))


@lru_cache(maxsize=1024)
def anytime_effort(rule: Anytime, reservoir: Reservoir, horizon: int) -> Effort:
    """More than a schedule with the final targets, and some steps at every checkpoint."""
    first, second = rule.targets(horizon)
    final = effort(Schedule({1: first, rule.m: second}), reservoir, horizon)
    return Effort(1.5 * final.arms, 3 * final.steps + 2 * math.log(horizon))


def search_size(reservoir: Reservoir, horizon: int) -> float:
    """About how many arms a good policy tries: k, where the best of k has a gap of k/n."""
    nodes = reservoir.nodes(horizon, 1)
    share = np.cumsum(np.exp(nodes.log_weight))
    return 1 / float(share[horizon * nodes.gap * share >= 1].min(initial=1))
