"""A fixed schedule in the paper's world, in numpy, at a cost that grows far slower than n.

Counts are held as floats, which are exact far beyond the longest simulated horizon.
"""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.closed_forms import Beta
from twotarget.bandit.rules.effort import outlook
from twotarget.bandit.rules.player import Now
from twotarget.bandit.rules.schedule import Schedule, Targets
from twotarget.bandit.rules.visits import Visit
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.jumps import failures_in, until_failure
from twotarget.bandit.simulate.sampling import jump
from twotarget.bandit.simulate.screen import MANY, screen
from twotarget.compiled import compiled_in_place
from twotarget.compiled.records import packed
from twotarget.limits import MAX_HORIZON_BY_RUNS

SHORT = 4
"""Up to this many tests, arms that pass the screen move together in numpy."""

REJECT_SECONDS, JUMP_SECONDS, SURVIVOR_SECONDS = 4e-9, 1.5e-7, 1e-6
ROUND_SECONDS = 3e-4
"""What numpy charges for finding one more arm for every run, however few they are."""


class Screening(Engine[Schedule]):
    max_horizon = MAX_HORIZON_BY_RUNS

    def serves(self) -> bool:
        return isinstance(self.rule, Schedule) and self.world.plain and not self.shared

    def effort(self, horizon: int) -> Effort:
        ahead = outlook(self.rule, self.world.reservoir, horizon)
        through, jumps = ahead.beyond(self._screen_length(horizon))
        in_a_row = ahead.arms / (through + 1)
        rejects = (through + 1) * min(in_a_row, MANY * (in_a_row / MANY) ** 0.3)
        seconds = rejects * REJECT_SECONDS + jumps * JUMP_SECONDS + through * SURVIVOR_SECONDS
        # Runs step together, so a block has as many rounds as its unluckiest run.
        overhead = ROUND_SECONDS * (5 * through + 10)
        return Effort((seconds + overhead / 50) / REJECT_SECONDS, seconds, overhead)

    def _screen_length(self, horizon: int) -> int:
        """As long as its table is cheap beside the runs."""
        closed_form = len(self.rule) <= 2 and isinstance(self.world.reservoir, Beta)
        return min(horizon // 4, 16 * math.isqrt(horizon), 2**19 if closed_form else 2**15)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        horizon, floor = int(times[0]), self.world.floor
        schedule, length = self.rule.within(horizon), self._screen_length(horizon)
        totals = regret, arms, lost = np.zeros((3, size))
        left = np.full(size, float(horizon))
        # The horizon never falls within a screen, since shorter ones take over as it nears.
        while left.any():
            early = screen(schedule, self.world.reservoir, length)
            needed = max(early.length, 1)
            while len(runs := np.flatnonzero(left >= needed)):
                rejects = early.reject(rng, left[runs] - needed + 1)
                totals[:, runs] += rejects.regret, rejects.arms, rejects.failures
                left[runs] -= rejects.pulls

                runs = runs[left[runs] >= needed]  # These have come to an arm that passes.
                chance, failures = early.survivors(rng, len(runs))
                pulls = np.full(len(runs), float(early.length))
                _finish(schedule, rng, chance, pulls, failures, left[runs])
                regret[runs] += pulls * (chance - floor)
                arms[runs] += 1
                lost[runs] += failures
                left[runs] -= pulls
            length = early.length // 16
        return Played(totals.T[:, None], np.full(size, floor), np.full(size, floor))


def _finish(
    schedule: Schedule,
    rng: Generator,
    chance: Floats,
    pulls: Floats,
    failures: Floats,
    most: Floats,
) -> None:
    """Play each arm on, until it is dropped or has had `most` pulls. Its counts grow in place."""
    if len(schedule) > SHORT:
        tests = packed(schedule.tests_for(Visit(), 0, 0))
        return _one_by_one(tests, rng, chance, pulls, failures, most)
    fatal, arms = np.append(schedule.failures, np.inf), np.arange(len(chance))
    while len(arms):
        # No test before this one can drop the arm, so go straight to its failure.
        test = np.searchsorted(schedule.targets, (pulls - failures)[arms], side="right")
        allowed, left = fatal[test] - failures[arms], (most - pulls)[arms]
        kept = allowed == np.inf
        failures[arms[kept]] += failures_in(rng, chance[arms[kept]], left[kept])
        pulls[arms[kept]] += left[kept]
        going = ~kept & (allowed > 0) & (left > 0)
        if len(arms := arms[going]):
            played, failed = until_failure(rng, chance[arms], allowed[going], left[going])
            pulls[arms] += played
            failures[arms] += failed


@compiled_in_place
def _one_by_one(
    tests: Targets, rng: Generator, chance: Floats, pulls: Floats, failures: Floats, most: Floats
) -> None:
    start = Now(0, 0, 0, 0, 0, 0, 0, False)  # A fixed schedule does not read the time.
    for arm in range(len(chance)):
        t, f = int(pulls[arm]), int(failures[arm])
        while t < most[arm]:
            allowed = tests.test(t - f, f, start, False).failures
            if allowed <= 0:
                break
            played = jump(rng, chance[arm], allowed, int(most[arm]) - t)
            t, f = t + played.pulls, f + played.failures
        pulls[arm], failures[arm] = t, f
