"""Simulate the anytime rule, with one run serving every horizon."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.anytime import Anytime
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.simulate.jumps import failures_in, until_failure
from twotarget.bandit.simulate.screen import Screen, screen

NEW, FIRST_TEST, SECOND_TEST, EXPLOIT = range(4)


class Runs:
    """Many runs, each stopped at or just after pull `time`.

    A run's clock is ahead of `time` only within a streak of successes drawn by the screen. If that
    streak is known to end in a failure, the failure is already counted and the stage is NEW.
    """

    def __init__(self, rule: Anytime, reservoir: Reservoir, state: Floats, time: int) -> None:
        self.rule, self.reservoir, self.state, self.time = rule, reservoir, state, time
        self.stage, self.clock, self.lost, self.arms = state[:4]
        self.chance, self.successes, self.failures, self.expiry = state[4:]

    def copy(self) -> "Runs":
        return Runs(self.rule, self.reservoir, self.state.copy(), self.time)

    def totals(self) -> tuple[Floats, Floats]:
        """Each run's failures and arms by pull `time`."""
        return self.lost - ((self.clock > self.time) & (self.stage == NEW)), self.arms

    def advance(self, time: int, rng: Generator) -> None:
        # Targets only rise, so an arm that misses the present one is sure to be dropped.
        first = screen(self.reservoir, 1, self.rule.targets(self.time + 1)[0])
        self.time = time
        behind = np.arange(len(self.clock))
        while len(behind := behind[self.clock[behind] < time]):
            self._search(self._at(NEW, behind), first, rng)
            self._first_test(self._at(FIRST_TEST, behind), rng)
            self._second_test(self._at(SECOND_TEST, behind), rng)
            self._exploit(self._at(EXPLOIT, behind), rng)

    def _at(self, stage: int, runs: Ints) -> Ints:
        return runs[(self.stage[runs] == stage) & (self.clock[runs] < self.time)]

    def _search(self, runs: Ints, first: Screen, rng: Generator) -> None:
        rejects = first.reject(rng, self.time - self.clock[runs])
        self.clock[runs] += rejects.pulls
        self.lost[runs] += rejects.arms
        self.arms[runs] += rejects.arms
        runs = runs[self.clock[runs] < self.time]
        self.chance[runs], self.failures[runs] = first.survivors(rng, len(runs))
        self.successes[runs] = first.length
        self.clock[runs] += first.length
        self.arms[runs] += 1
        self.stage[runs] = FIRST_TEST

    def _first_test(self, runs: Ints, rng: Generator) -> None:
        runs = self._play_to_failure(1, runs, rng)
        self.expiry[runs] = expiry = self.rule.first_outgrown(self.successes[runs])
        self.stage[runs] = np.where(self.clock[runs] < expiry, SECOND_TEST, NEW)

    def _second_test(self, runs: Ints, rng: Generator) -> None:
        runs = self._play_to_failure(self.rule.m, runs, rng)
        clock, expiry = self.clock[runs], self.rule.second_outgrown(self.successes[runs])
        self.stage[runs] = np.where(clock < expiry, EXPLOIT, NEW)
        # The first target is looked at again only after the next pull.
        self.expiry[runs] = np.maximum(np.minimum(self.expiry[runs], expiry), clock + 1)

    def _exploit(self, runs: Ints, rng: Generator) -> None:
        end = np.minimum(self.expiry[runs], self.time)
        self.lost[runs] += failures_in(rng, self.chance[runs], end - self.clock[runs])
        self.clock[runs] = end
        self.stage[runs[end == self.expiry[runs]]] = NEW

    def _play_to_failure(self, number: int, runs: Ints, rng: Generator) -> Ints:
        """Gives the runs whose arm reached that failure in time."""
        count, left = number - self.failures[runs], self.time - self.clock[runs]
        pulls, failures = until_failure(rng, self.chance[runs], count, left)
        self.clock[runs] += pulls
        self.lost[runs] += failures
        self.failures[runs] += failures
        self.successes[runs] += pulls - failures
        return runs[failures == count]


def simulate(
    rule: Anytime, reservoir: Reservoir, horizons: Sequence[int], rng: Generator, size: int
) -> list[tuple[Floats, Floats]]:
    """Each run's failures and arms tried, at each horizon.

    The runs go from one power of 4 to the next. Each horizon branches off from the last of those
    on a stream of its own, so its result does not depend on which other horizons are asked for.
    """
    branch_seed = int(rng.integers(2**63))
    trunk = Runs(rule, reservoir, np.zeros((8, size)), time=0)
    totals = {}
    for horizon in sorted(horizons):
        while (checkpoint := max(4 * trunk.time, 16)) < horizon:
            trunk.advance(checkpoint, rng)
        branch = trunk.copy()
        branch.advance(horizon, np.random.default_rng([branch_seed, horizon]))
        totals[horizon] = np.copy(branch.totals())
    return [(totals[horizon][0], totals[horizon][1]) for horizon in horizons]
