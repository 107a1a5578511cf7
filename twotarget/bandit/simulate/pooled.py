"""The engines for pools. Each draws a pool for every run, and hands it to its kernel."""

from typing import ClassVar, TypeVar

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.gittins import Gittins
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.simulate import gallop
from twotarget.bandit.simulate.effort import prospects
from twotarget.bandit.simulate.engine import REGRET, Effort, Engine, Played
from twotarget.bandit.simulate.streams import Streams, each_run, streams

Kind = TypeVar("Kind", bound=Pool)

ARM_SECONDS = 2e-8
"""To draw an arm and set it up."""


class PoolEngine(Engine[Kind]):
    pull_seconds: ClassVar[float]
    look_seconds: ClassVar[float] = 0
    """What each arm of the pool adds to a pull."""

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        """Fill in the runs' totals, with regret against each pool's best."""
        raise NotImplementedError

    def steps(self, horizon: int) -> float:
        return horizon

    def effort(self, horizon: int) -> Effort:
        steps, arms = self.steps(horizon), self.rule.arms
        setting_up = (10 + (self.world.supply or arms)) * ARM_SECONDS
        return Effort(steps, steps * (self.pull_seconds + arms * self.look_seconds) + setting_up)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        arms = self.rule.arms

        def play(chances: Floats, floors: Floats) -> Floats:
            totals = np.zeros((len(chances), len(times) - 1, 3))
            pools = np.ascontiguousarray(chances[:, :arms])
            self.kernel(streams(rng, len(pools)), pools, times, totals)
            totals[:, :, REGRET] += (pools.min(axis=1) - floors)[:, None] * times[:-1]
            return totals

        return self.drawn(rng, size, arms, play)

    @property
    def reach(self) -> int:
        return self.rule.arms


class ByGallop(PoolEngine[Gittins]):
    pull_seconds = 1.5e-7

    def serves(self) -> bool:
        return isinstance(self.rule, Gittins)

    def steps(self, horizon: int) -> float:
        reservoir, batch = self.world.reservoir, self.world.batch
        arms = min(prospects(reservoir, horizon)[0], self.rule.arms)
        sorting = 3 * arms / max(reservoir.top - reservoir.mean_gap(), 1e-9) + horizon**0.7
        return min(horizon, sorting + (batch > 1) * horizon / batch**0.5)

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        rule = self.rule
        rest = rule.tables, rule.rung_ends, rule.weight, self.world.batch, self.end(times)
        each_run(gallop.play, luck, pools, times, totals, rest)
