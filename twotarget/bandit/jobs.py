"""A rule in a world, as a job: the first engine that serves the pair does the work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit import estimate
from twotarget.bandit.exact import ranges
from twotarget.bandit.exact.routes import MAX_RENEWAL_HORIZON, MAX_RENEWAL_WORK, Exact
from twotarget.bandit.rules.base import Curve, Rule, Search
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.bandit.simulate.engine import Effort, Engine
from twotarget.bandit.simulate.greedy_start import FromFirstSuccess
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.simulate.python import InPython
from twotarget.bandit.simulate.scan import Scanning
from twotarget.bandit.simulate.screening import Screening
from twotarget.bandit.stopping.ratio import bounds_on_resamples
from twotarget.bandit.world import World
from twotarget.job import Estimate, Job, Method, Preparation
from twotarget.limits import (
    MAX_HORIZON_BY_PULLS,
    MAX_HORIZON_BY_RUNS,
    past_limit,
    short,
    too_many_draws,
)

ENGINES: tuple[type[Engine[Any]], ...] = (Screening, InPython, Scanning, FromFirstSuccess, InLoop)
"""The first that serves a rule and a world is used. The loop serves all that are left."""

RANGE_SECONDS = 0.2


@dataclass(frozen=True)
class BanditJob(Job):
    rule: Rule
    world: World
    prior: tuple[float, float]
    """What guides the rule once the arms run out."""

    shared: bool
    """Whether it serves several horizons with one set of runs."""

    span: int = 0
    """The horizon that the rule was told, if that is not the one that it meets."""

    @staticmethod
    def of(
        rule: Rule, world: World, prior: tuple[float, float], shared: bool, span: int = 0
    ) -> BanditJob:
        if isinstance(rule, Curve):
            return CurveJob(rule, world, prior, shared, span)
        if isinstance(rule, Search):
            return SearchJob(rule, world, prior, shared, span)
        return PlayJob(rule, world, prior, shared, span)

    @property
    def measures(self) -> tuple[str, ...]:
        played = () if isinstance(self.rule, Curve) else ("arms",)
        ranged = ("successes_low", "successes_high") if self.world.reservoir.resamples else ()
        return "regret", *played, *ranged

    def columns(self, horizon: int, regret: float) -> dict[str, Any]:
        world, tail = self.world, self.world.reservoir.tail
        shortfall = world.shortfall(world.supply)
        columns: dict[str, Any] = {
            # Rounding must not carry either beyond what is possible.
            "successes": max(horizon * (world.reservoir.top - shortfall) - regret, 0.0),
            "failure_rate": min(regret / horizon + (world.floor + shortfall), 1.0),
        }
        if tail and not world.supply:
            columns["exponent"] = tail.exponent
            columns["scaled_regret"] = regret / horizon**tail.exponent
            columns["lower_bound"] = tail.constant * horizon**tail.exponent
            if issubclass(self.rule.kind, Scheduled) and self.rule.one_run:
                columns["anytime_limit"] = tail.anytime_constant
        return columns

    def findings(self) -> dict[str, object]:
        return self.world.reservoir.findings()

    def _ranged(self, horizon: int, regret: float, *others: float) -> list[float]:
        """Exact measures, and on a catalogue of counts a range that holds the promise too."""
        if not self.world.reservoir.resamples:
            return [regret, *others]
        promise, (low, high) = (
            self.columns(horizon, regret)["successes"],
            self._range(horizon, regret),
        )
        return [regret, *others, min(low, promise), max(high, promise)]

    def _range(self, horizon: int, regret: float) -> tuple[float, float]:
        raise NotImplementedError


class PlayJob(BanditJob):
    @cached_property
    def engine(self) -> Engine[Any]:
        engines = (kind(self.rule, self.world, self.prior, self.shared) for kind in ENGINES)
        return next(engine for engine in engines if engine.serves())

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "simulate":
            return self.engine.obstacle(horizon)
        if inexact := _never_exact(self.rule.kind, self.world):
            return inexact
        if self._exact(horizon).available:
            return None
        return (
            "no exact route reaches 1e-8 here: the renewal route is limited to a horizon of "
            f"{short(MAX_RENEWAL_HORIZON)} and {short(MAX_RENEWAL_WORK)} states, "
            "and the long-horizon route needs a short schedule that settles on an arm early"
        )

    def seconds(self, method: Method, horizon: int) -> float:
        if method == "exact":
            return self._exact(horizon).seconds + RANGE_SECONDS * bool(
                self.world.reservoir.resamples
            )
        return self._effort(horizon).seconds

    def block_seconds(self, horizon: int) -> tuple[float, float]:
        # All the times within one told horizon get blocks of one size, and so share their runs.
        effort = self._effort(max(horizon, self.span))
        return effort.seconds, effort.overhead

    def exact(self, horizons: Sequence[int]) -> Floats:
        return np.array([self._ranged(n, *self._exact(n).values()) for n in horizons])

    def _range(self, horizon: int, regret: float) -> tuple[float, float]:
        return ranges.successes_range(self._exact(horizon).schedule, self.world.reservoir, horizon)

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        if self.shared:
            return self.engine.sample(horizons, rng, size)
        return np.concatenate([self.engine.sample([n], rng, size) for n in horizons])

    def estimate(self, horizon: int, runs: Floats) -> Estimate:
        if reach := self.engine.reach:
            return estimate.with_control(self.world, reach, horizon, estimate.Runs(*runs[:-1]))
        return estimate.plain(self.world, horizon, *runs[:-1])

    def _exact(self, horizon: int) -> Exact:
        assert isinstance(self.rule, Schedule)
        return self._once(Exact, self.rule, self.world.reservoir, horizon)

    def _effort(self, horizon: int) -> Effort:
        return self._once(self.engine.effort, horizon)

    def _once[Known](self, function: Callable[..., Known], *arguments: Any) -> Known:
        """The plan and the runner ask the same things many times. The horizon comes last."""
        if (question := (function.__name__, arguments[-1])) not in self._answers:
            self._answers[question] = function(*arguments)
        return self._answers[question]

    @cached_property
    def _answers(self) -> dict[tuple[str, int], Any]:
        return {}


class SearchJob(BanditJob):
    """Until its rule is found, its limits are those of any good rule of that kind."""

    rule: Search

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            too_long = past_limit(horizon, MAX_RENEWAL_HORIZON, "this policy's exact regret")
            return _never_exact(self.rule.kind, self.world) or too_long
        if self.world.supply or not issubclass(self.rule.kind, Scheduled):
            return past_limit(horizon, MAX_HORIZON_BY_PULLS, "this policy's simulation here")
        too_long = past_limit(horizon, MAX_HORIZON_BY_RUNS, "simulation")
        return too_long or too_many_draws(prospects(self.world.reservoir, horizon).arms)

    def preparation(self, horizon: int) -> Preparation:
        rule, setting = self.rule, (self.world, self.prior, self.shared, self.span)
        return Preparation(
            rule.key,
            rule.seconds(horizon),
            lambda: rule.find(horizon),
            lambda found: PlayJob(rule.finish(found), *setting),
        )


class CurveJob(BanditJob):
    rule: Curve

    def obstacle(self, method: Method, horizon: int) -> str | None:
        name = self.rule.name
        if method == "simulate":
            return f"{name} is a reference curve, with the exact method only"
        if self.world.listed:
            return f"{name} needs independent arms, which those of supply: all are not"
        if not (self.world.plain or self.rule.universal):
            return (
                f"{name} is only for an endless supply, with no batches; bound holds in any world"
            )
        return past_limit(horizon, self.rule.max_horizon, name)

    def seconds(self, method: Method, horizon: int) -> float:
        return self.rule.seconds(horizon)

    def columns(self, horizon: int, regret: float) -> dict[str, Any]:
        honest = {"method": "approximate"} if horizon > self.rule.max_exact else {}
        return super().columns(horizon, regret) | honest

    def exact(self, horizons: Sequence[int]) -> Floats:
        """A limit on successes is one on regret, against whichever arm is the best that exists."""
        shortfall = self.world.shortfall(self.world.supply)
        regrets = zip(horizons, self.rule.regrets(self.world.reservoir, horizons), strict=True)
        return np.array([self._ranged(n, max(regret - n * shortfall, 0)) for n, regret in regrets])

    def _range(self, horizon: int, regret: float) -> tuple[float, float]:
        """The rough bound on each resample, in the proportion that this curve bears to it."""
        fitted, successes = self.world.reservoir, []
        bounds = bounds_on_resamples(fitted, horizon)
        for reservoir, bound in zip([fitted, *fitted.resamples], bounds, strict=True):
            shortfall = horizon * World(reservoir).shortfall(self.world.supply)
            successes.append(horizon * reservoir.top - max(bound, shortfall))
        scale = self.columns(horizon, regret)["successes"] / max(successes[0], 1e-300)
        return ranges.percentiles(scale * np.array(successes[1:]))


def _never_exact(kind: type[Rule], world: World) -> str | None:
    if kind is not Schedule:
        return "this policy has no exact method"
    return None if world.plain else "there is no exact method with a finite supply or batches"
