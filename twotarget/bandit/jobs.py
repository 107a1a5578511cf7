"""Each kind of policy as a job: which engines serve it, within what limits and at what cost."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from twotarget.arrays import Floats
from twotarget.bandit.agents import Agent, AnytimeAgent, ScheduleAgent
from twotarget.bandit.anytime import Anytime
from twotarget.bandit.exact.routes import MAX_RENEWAL_HORIZON, MAX_RENEWAL_WORK, Exact
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.simulate import anytime, schedule
from twotarget.bandit.simulate.effort import Effort, anytime_effort, effort
from twotarget.errors import InputError
from twotarget.job import Job, Method
from twotarget.limits import MAX_DRAWS, MAX_HORIZON_BY_RUNS, past_limit, short

NO_EXACT = "this policy has no exact method"


@dataclass(frozen=True)
class BanditJob(Job):
    """A policy on a reservoir."""

    reservoir: Reservoir
    measures: ClassVar[tuple[str, ...]] = ("regret", "arms")

    def agent(self) -> Agent:
        raise InputError("agents serve the schedule policies and two-target-anytime, not this one")

    def columns(self, horizon: int, regret: float) -> dict[str, float]:
        top, tail = self.reservoir.top, self.reservoir.tail
        columns = {
            "successes": horizon * top - regret,
            "failure_rate": regret / horizon + (1 - top),
        }
        if tail:
            columns["scaled_regret"] = regret / horizon**tail.exponent
            columns["lower_bound"] = tail.constant * horizon**tail.exponent
        return columns

    def findings(self) -> dict[str, object]:
        return self.reservoir.findings()

    def measured(self, horizons: Sequence[int], totals: Iterable[ArrayLike]) -> Floats:
        """Samples from each horizon's failures and arms."""
        samples = np.array(list(totals), float)
        samples[:, 0] -= np.array(horizons)[:, None] * (1 - self.reservoir.top)
        return samples


def too_many_draws(draws: float) -> str | None:
    if draws <= MAX_DRAWS:
        return None
    return (
        f"one simulated run needs about {short(draws)} draws, and the limit is {short(MAX_DRAWS)}"
    )


@dataclass(frozen=True)
class ScheduleJob(BanditJob):
    """A target schedule, which has all three engines."""

    horizon: int
    schedule: Schedule

    def agent(self) -> Agent:
        return ScheduleAgent(self.schedule)

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "simulate":
            too_long = past_limit(horizon, MAX_HORIZON_BY_RUNS, "simulation")
            return too_long or too_many_draws(self._effort.draws)
        if self._exact.available:
            return None
        return (
            "no exact route reaches 1e-8 here: the renewal route is limited to a horizon of "
            f"{short(MAX_RENEWAL_HORIZON)} and {short(MAX_RENEWAL_WORK)} states, "
            "and the long-horizon route needs a short schedule that settles on an arm early"
        )

    def seconds(self, method: Method, horizon: int) -> float:
        return self._exact.seconds if method == "exact" else self._effort.seconds

    def overhead(self, horizon: int) -> float:
        return self._effort.overhead

    def exact(self, horizons: Sequence[int]) -> Floats:
        return np.array([self._exact.values()])

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        totals = schedule.simulate(self.schedule, self.reservoir, self.horizon, rng, size)
        return self.measured(horizons, [totals])

    @cached_property
    def _exact(self) -> Exact:
        return Exact(self.schedule, self.reservoir, self.horizon)

    @cached_property
    def _effort(self) -> Effort:
        return effort(self.schedule, self.reservoir, self.horizon)


@dataclass(frozen=True)
class AnytimeJob(BanditJob):
    """The anytime rule."""

    rule: Anytime

    def agent(self) -> Agent:
        return AnytimeAgent(self.rule)

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            return NO_EXACT
        too_long = past_limit(horizon, MAX_HORIZON_BY_RUNS, "simulation")
        return too_long or too_many_draws(self._effort(horizon).draws)

    def seconds(self, method: Method, horizon: int) -> float:
        return self._effort(horizon).seconds

    def overhead(self, horizon: int) -> float:
        return self._effort(horizon).overhead

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        totals = anytime.simulate(self.rule, self.reservoir, horizons, rng, size)
        return self.measured(horizons, totals)

    def _effort(self, horizon: int) -> Effort:
        return anytime_effort(self.rule, self.reservoir, horizon)


@dataclass(frozen=True)
class SimulatedJob(BanditJob):
    """A policy that brings its own simulator."""

    simulate: Callable[[Generator, int], ArrayLike]
    """Gives the failures and arms of so many runs."""

    draws: float
    seconds_per_draw: float
    max_horizon: int

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            return NO_EXACT
        too_long = past_limit(horizon, self.max_horizon, "this policy's simulation")
        return too_long or too_many_draws(self.draws)

    def seconds(self, method: Method, horizon: int) -> float:
        return self.draws * self.seconds_per_draw

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        return self.measured(horizons, [self.simulate(rng, size)])
