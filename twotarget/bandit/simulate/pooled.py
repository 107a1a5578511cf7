"""The engines for pools. Each draws a pool for every run, and hands it to its kernel."""

from typing import ClassVar, TypeVar

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.gittins import Gittins
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.pools import Index, mean
from twotarget.bandit.simulate import gallop, leader, plain, scan, tournament
from twotarget.bandit.simulate.effort import prospects
from twotarget.bandit.simulate.engine import ARMS, REGRET, Effort, Engine, Played
from twotarget.bandit.simulate.streams import Streams, each_run, each_run_by, streams
from twotarget.errors import RunError
from twotarget.limits import MAX_HORIZON_BY_RUNS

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


class ByLeader(PoolEngine[Index]):
    max_horizon, pull_seconds = MAX_HORIZON_BY_RUNS, leader.STEP_SECONDS

    def serves(self) -> bool:
        return isinstance(self.rule, Index) and self.rule.formula is mean and self.world.batch == 1

    def steps(self, horizon: int) -> float:
        return leader.steps(self.rule.arms, horizon)

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        each_run(leader.greedy, luck, pools, times, totals, (self.end(times),))


class ByScan(PoolEngine[Index]):
    pull_seconds, look_seconds = 7e-9, 8e-11

    def serves(self) -> bool:
        exact = isinstance(self.rule, Index) and self.rule.terms == "exact"
        return exact and self.rule.arms <= scan.MAX_ARMS

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        """Runs go in groups, as large as the processor's first cache holds, and then the rest."""
        rule, together = self.rule, min(16, 2048 // self.rule.arms)
        rest = rule.constants, rule.arrivals, self.world.batch, scan.blocks(rule.arms)
        whole = len(pools) // together * together
        for part, runs in ((slice(whole), together), (slice(whole, None), len(pools) - whole or 1)):
            groups, sums = (x[part].reshape(-1, runs, *x.shape[1:]) for x in (pools, totals))
            own = luck._replace(seeds=luck.seeds[part])
            each_run_by(scan.play, rule.formula, rule.level, own, groups, times, sums, rest)


class ByTournament(PoolEngine[Index]):
    pull_seconds = 8e-8

    def serves(self) -> bool:
        return isinstance(self.rule, Index) and self.rule.terms in ("exact", "tangent")

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        rule = self.rule
        rest = rule.constants, rule.arrivals, self.world.batch, rule.terms == "tangent"
        each_run_by(tournament.play, rule.formula, rule.level, luck, pools, times, totals, rest)


class ByEveryIndex(PoolEngine[Index]):
    pull_seconds, look_seconds = 3e-8, 2e-9

    def serves(self) -> bool:
        return isinstance(self.rule, Index)

    def kernel(self, luck: Streams, pools: Floats, times: Ints, totals: Floats) -> None:
        rule = self.rule
        rest = rule.with_luck(luck.rng), self.world.batch, rule.arm_bits, rule.terms == "still"
        each_run_by(plain.play, rule.formula, rule.level, luck, pools, times, totals, rest)
        if len(pulls := totals[np.isnan(totals[:, -1, REGRET]), -1, ARMS]):
            raise RunError(f"an arm's index is not a number at pull {pulls[0]:.0f}")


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
