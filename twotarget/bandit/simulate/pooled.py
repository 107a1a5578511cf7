"""The engines for pools. Each draws a pool for every run, and hands it to its kernel.

Regret is n·E[the best arm − the pool's best], which is computed, plus the regret against the
pool's best, which is sampled. So the rare pool with no good arm need not turn up.
"""

from typing import ClassVar, TypeVar

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.gittins import Gittins
from twotarget.bandit.rules.pools import Index, Pool, Thompson, mean
from twotarget.bandit.simulate import gallop, leader, plain, scan, thinning, tournament
from twotarget.bandit.simulate.engine import REGRET, Effort, Engine, joined
from twotarget.errors import RunError
from twotarget.limits import MAX_HORIZON_BY_RUNS

Kind = TypeVar("Kind", bound=Pool)

ARM_SECONDS = 3e-8
"""To draw an arm and set it up."""

CALL_SECONDS = 3e-5
"""To enter a kernel from Python."""


class PoolEngine(Engine[Kind]):
    pull_seconds: ClassVar[float]
    look_seconds: ClassVar[float] = 0
    """What each arm of the pool adds to a pull."""

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        """Fill in the totals of a group of runs."""
        raise NotImplementedError

    def together(self, arms: int) -> int:
        """The runs in a group."""
        return 1

    def effort(self, horizon: int) -> Effort:
        each = self.pull_seconds + self.rule.arms * self.look_seconds
        return Effort(horizon, horizon * each + self._setting_up())

    def _setting_up(self) -> float:
        arms = self.rule.arms
        return (self.world.supply or arms) * ARM_SECONDS + CALL_SECONDS / self.together(arms)

    def play(self, times: Ints, rng: Generator, size: int) -> tuple[Floats, Floats]:
        world, arms = self.world, self.rule.arms
        luck = world.shortfall(arms) - world.shortfall(world.supply)

        def group(rng: Generator, runs: int) -> tuple[Floats, Floats]:
            chances, floors = world.arms(rng, runs, arms)
            totals = np.empty((runs, len(times) - 1, 3))
            self.kernel(rng, np.ascontiguousarray(chances[:, :arms]), times, totals)
            return totals, floors

        totals, floors = joined(group(*p) for p in self.groups(rng, size, self.together(arms)))
        totals[:, :, REGRET] += luck * times[:-1]
        return totals, floors


class ByLeader(PoolEngine[Index]):
    max_horizon = MAX_HORIZON_BY_RUNS

    def serves(self) -> bool:
        return isinstance(self.rule, Index) and self.rule.formula is mean and self.world.batch == 1

    def effort(self, horizon: int) -> Effort:
        steps = leader.steps(self.rule.arms, horizon)
        return Effort(steps, steps * leader.STEP_SECONDS + self._setting_up())

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        leader.greedy(rng, pools[0], times, totals[0], 0 if self.shared else int(times[0]))


class ByScan(PoolEngine[Index]):
    pull_seconds, look_seconds = 7e-9, 8e-11

    def serves(self) -> bool:
        exact = isinstance(self.rule, Index) and self.rule.terms == "exact"
        return exact and self.rule.arms <= scan.MAX_ARMS

    def together(self, arms: int) -> int:
        """As many as the processor's first cache holds."""
        return min(16, 2048 // arms)

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        rule, arms = self.rule, pools.shape[1]
        run = rng, pools, rule.arrivals, self.world.batch, times, totals
        scan.play(rule.formula, rule.level, rule.constants, *run, scan.blocks(arms))


class ByTournament(PoolEngine[Index]):
    pull_seconds = 8e-8

    def serves(self) -> bool:
        return isinstance(self.rule, Index) and self.rule.terms in ("exact", "tangent")

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        rule = self.rule
        run = rng, pools[0], rule.arrivals, self.world.batch, times, totals[0]
        tournament.play(rule.formula, rule.level, rule.constants, *run, rule.terms == "tangent")


class ByEveryIndex(PoolEngine[Index]):
    pull_seconds, look_seconds = 3e-8, 2e-9

    def serves(self) -> bool:
        return isinstance(self.rule, Index)

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        rule = self.rule
        run = rng, pools[0], self.world.batch, times, totals[0], rule.terms == "still"
        if pull := plain.play(rule.formula, rule.level, rule.with_luck(rng), *run):
            raise RunError(f"an arm's index is not a number at pull {pull}")


class ByThinning(PoolEngine[Thompson]):
    pull_seconds = 3e-7

    def serves(self) -> bool:
        return isinstance(self.rule, Thompson)

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        thinning.play(rng, pools[0], self.rule.prior, self.world.batch, times, totals[0])


class ByLead(PoolEngine[Gittins]):
    def serves(self) -> bool:
        return isinstance(self.rule, Gittins)

    def effort(self, horizon: int) -> Effort:
        steps = min(
            horizon, 5 * horizon**0.7 + (self.world.batch > 1) * horizon / self.world.batch**0.3
        )
        return Effort(steps, steps * 1.5e-7 + self._setting_up())

    def kernel(self, rng: Generator, pools: Floats, times: Ints, totals: Floats) -> None:
        rule, end = self.rule, 0 if self.shared else int(times[0])
        gallop.play(
            rng,
            pools[0],
            rule.tables,
            rule.rung_ends,
            rule.weight,
            self.world.batch,
            times,
            totals[0],
            end,
        )
