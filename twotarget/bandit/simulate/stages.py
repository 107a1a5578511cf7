"""Algorithm 2 in the paper's world, in numpy, with one run serving every horizon."""

import math
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.anytime import Anytime, first_outgrown, second_outgrown
from twotarget.bandit.rules.effort import outlook
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.jumps import failures_in, until_failure
from twotarget.bandit.simulate.screen import Screen, screen
from twotarget.bandit.simulate.screened import REJECT_SECONDS, ROUND_SECONDS, SURVIVOR_SECONDS
from twotarget.bandit.world import World
from twotarget.limits import MAX_HORIZON_BY_RUNS

NEW, FIRST_TEST, SECOND_TEST, EXPLOIT = range(4)
MAX_SCREEN = 4096


class ByStages(Engine[Anytime]):
    max_horizon = MAX_HORIZON_BY_RUNS

    def serves(self) -> bool:
        return isinstance(self.rule, Anytime) and self.world.plain

    def effort(self, horizon: int) -> Effort:
        """More than a schedule with the final targets, and some rounds at every checkpoint."""
        ahead = outlook(self.rule.at(horizon), self.world.reservoir, horizon)
        through = ahead.beyond(min(self.rule.targets(horizon)[0], MAX_SCREEN))[0]
        rounds = 2 * through + math.log(horizon) + 1
        seconds = ahead.arms * REJECT_SECONDS + rounds * SURVIVOR_SECONDS
        return Effort(seconds / REJECT_SECONDS, seconds, 15 * rounds * ROUND_SECONDS)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        """The runs go from one power of 4 to the next.

        Each horizon branches off from the last of those on a stream of its own, so its result does
        not depend on which other horizons are asked for.
        """
        branch_seed = int(rng.integers(2**63))
        trunk, totals = Runs.begin(self.rule, self.world, size), []
        for horizon in times[:-1].tolist():
            while (checkpoint := max(4 * trunk.time, 16)) < horizon:
                trunk.advance(checkpoint, rng)
            branch = trunk.copy()
            branch.advance(horizon, np.random.default_rng([branch_seed, horizon]))
            totals.append(branch.totals())
        floors = np.full(size, self.world.floor)
        return Played(np.transpose(totals, (2, 0, 1)), floors, floors)


@dataclass
class Runs:
    """Many runs, each stopped at or just after pull `time`.

    A run's clock is ahead of `time` only within a streak of successes drawn by the screen. If that
    streak is known to end in a failure, the failure is already counted and the stage is NEW.
    """

    rule: Anytime
    world: World
    time: int

    stage: Floats
    clock: Floats
    regret: Floats
    arms: Floats
    lost: Floats

    # Of the present arm.
    chance: Floats
    gap: Floats
    successes: Floats
    failures: Floats
    expiry: Floats

    @classmethod
    def begin(cls, rule: Anytime, world: World, size: int) -> "Runs":
        return cls(rule, world, 0, *np.zeros((len(fields(cls)) - 3, size)))

    def copy(self) -> "Runs":
        return replace(self, **{k: x.copy() for k, x in vars(self).items() if np.ndim(x)})

    def totals(self) -> tuple[Floats, Floats, Floats]:
        """Each run's regret, arms and failures by pull `time`."""
        ahead = self.clock - self.time
        lost = self.lost - ((ahead > 0) & (self.stage == NEW))
        return self.regret - ahead * self.gap, self.arms, lost

    def advance(self, time: int, rng: Generator) -> None:
        # Targets only rise, so an arm that misses the present one is sure to be dropped.
        target = self.rule.targets(self.time + 1)[0]
        first = screen(Schedule({1: target}), self.world.reservoir, MAX_SCREEN)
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
        self.lost[runs] += rejects.failures
        self.regret[runs] += rejects.regret
        self.gap[runs] = rejects.last_gap
        self.arms[runs] += rejects.arms
        runs = runs[self.clock[runs] < self.time]
        self.chance[runs], self.failures[runs] = first.survivors(rng, len(runs))
        self.successes[runs] = first.length
        self.gap[runs] = self.chance[runs] - self.world.floor
        self._spend(runs, first.length)
        self.arms[runs] += 1
        self.stage[runs] = FIRST_TEST

    def _first_test(self, runs: Ints, rng: Generator) -> None:
        runs = self._play_to_failure(1, runs, rng)
        self.expiry[runs] = expiry = first_outgrown(self.rule.data(0), self.successes[runs])
        self.stage[runs] = np.where(self.clock[runs] < expiry, SECOND_TEST, NEW)

    def _second_test(self, runs: Ints, rng: Generator) -> None:
        runs = self._play_to_failure(self.rule.m, runs, rng)
        clock, expiry = self.clock[runs], second_outgrown(self.rule.data(0), self.successes[runs])
        self.stage[runs] = np.where(clock < expiry, EXPLOIT, NEW)
        # The first target is looked at again only after the next pull.
        self.expiry[runs] = np.maximum(np.minimum(self.expiry[runs], expiry), clock + 1)

    def _exploit(self, runs: Ints, rng: Generator) -> None:
        end = np.minimum(self.expiry[runs], self.time)
        self.lost[runs] += failures_in(rng, self.chance[runs], end - self.clock[runs])
        self._spend(runs, end - self.clock[runs])
        self.stage[runs[end == self.expiry[runs]]] = NEW

    def _play_to_failure(self, number: int, runs: Ints, rng: Generator) -> Ints:
        """Gives the runs whose arm reached that failure in time."""
        count, left = number - self.failures[runs], self.time - self.clock[runs]
        pulls, failures = until_failure(rng, self.chance[runs], count, left)
        self._spend(runs, pulls)
        self.lost[runs] += failures
        self.failures[runs] += failures
        self.successes[runs] += pulls - failures
        return runs[failures == count]

    def _spend(self, runs: Ints, pulls: Floats | int) -> None:
        self.clock[runs] += pulls
        self.regret[runs] += pulls * self.gap[runs]
