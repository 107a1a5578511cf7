"""The `@policy` decorator, and how a registered policy becomes a job."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import Parameter
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.agents import play
from twotarget.bandit.jobs import BanditJob, ScheduleJob, SimulatedJob
from twotarget.bandit.reservoirs import Alpha, Reservoir, Shape
from twotarget.bandit.roots import rational
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_PULLS
from twotarget.registry import Entry, Factory, Registry, Within

M = Annotated[int, Within(2, 1000, hint="for a single test, use single-target")]
Successes = Annotated[int, Within(0, 1e30)]
Count = Annotated[int, Within(1, 1e18)]


@dataclass(frozen=True)
class Policy(Entry):
    """A function that gives a schedule or a job, or a class with `select` and `update`."""

    limit: Callable[..., float] | None = None
    """The constant that scaled regret tends to, from the tail and m."""

    def __post_init__(self) -> None:
        m = self.arguments.get("m")
        if m and (m.annotation not in (m.empty, int, M) or isinstance(m.default, float | str)):
            raise InputError("m is the config's whole number; give this parameter another name")
        if inspect.isclass(self.factory):
            for method in ("select", "update"):
                if not callable(getattr(self.factory, method, None)):
                    raise InputError(f'the class for "{self.name}" needs a {method} method')
        elif "rng" in self.arguments:
            raise InputError(f'"{self.name}" gives a schedule, which cannot depend on rng')

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        own = {name: p for name, p in self.arguments.items() if name not in self.supplied}
        if "m" in own:
            own["m"] = own["m"].replace(annotation=M)
        return own | self._overrides

    @cached_property
    def _overrides(self) -> dict[str, Parameter]:
        """The alpha and beta that replace the tail's, unless the policy has its own."""
        return {
            name: Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in (("alpha", Alpha), ("beta", Shape))
            if "tail" in self.arguments and name not in self.arguments
        }

    @property
    def knows_horizon(self) -> bool:
        """False if one job serves every horizon."""
        return "horizon" in self.arguments or not self.built_in

    def job(self, reservoir: Reservoir, horizon: int, values: Mapping[str, Any]) -> BanditJob:
        """Apply the policy to a reservoir and horizon, with the user's parameter values."""
        known: dict[str, Any] = {"horizon": horizon, "reservoir": reservoir}
        own = {name: value for name, value in values.items() if name not in self._overrides}
        if "tail" in self.arguments:
            known["tail"] = self._tail(reservoir, values)
        make = partial(self.factory, **{k: v for k, v in known.items() if k in self.arguments})
        if inspect.isclass(self.factory):
            simulate = partial(_play_runs, make, own, "rng" in self.arguments, reservoir, horizon)
            # A user's code may be far slower than it looks. A high guess keeps its blocks small.
            seconds = 1e-6 + 0.02 / horizon
            return SimulatedJob(reservoir, simulate, horizon, seconds, MAX_HORIZON_BY_PULLS)
        made = make(**deepcopy(own))
        if isinstance(made, BanditJob):
            return made
        if isinstance(made, Iterable):
            made = Schedule(made)
        if not isinstance(made, Schedule):
            raise InputError(f"{self.name} must return a Schedule, not {type(made).__name__}")
        return ScheduleJob(reservoir, horizon, made)

    def limit_for(self, reservoir: Reservoir, values: Mapping[str, Any]) -> float | None:
        """Theory speaks only of the policy as published, on the true tail."""
        if self.limit and reservoir.tail and set(values) <= {"m"}:
            return self.limit(reservoir.tail, **values)
        return None

    def _tail(self, reservoir: Reservoir, values: Mapping[str, Any]) -> Tail | None:
        stated = {k: rational(value) for k, value in values.items() if k in self._overrides}
        if reservoir.tail:
            return replace(reservoir.tail, **stated)
        if len(stated) == 2:
            return Tail(**stated)
        tail = self.arguments["tail"]
        if (tail.annotation == Tail | None or tail.default is None) and not stated:
            return None
        raise no_tail(self.name)


def no_tail(name: str) -> InputError:
    return InputError(
        f"{name} needs a reservoir with a power tail at 1, and this one has no tail; "
        "use tuned, which needs none, or give the policy both alpha and beta"
    )


POLICIES = Registry(Policy, supplied=("horizon", "tail", "reservoir", "rng"))


def policy(name: str, limit: Callable[..., float] | None = None) -> Callable[[Factory], Factory]:
    """Register a policy under a name that configs can use.

    Decorate a function that returns a `Schedule`, or a class with `select` and `update`. Arguments
    named `horizon`, `tail`, `reservoir` and, for a class, `rng` are supplied. Any other is a
    parameter that a config may set.
    """
    return POLICIES.register(name, limit=limit)


def _play_runs(
    make: Callable[..., Any],
    values: dict[str, Any],
    takes_rng: bool,
    reservoir: Reservoir,
    horizon: int,
    rng: Generator,
    size: int,
) -> Floats:
    own = {"rng": rng.spawn(1)[0]} if takes_rng else {}
    # Each run has its own copy of the parameters, in case it changes a list.
    players = (make(**deepcopy(values), **own) for _ in range(size))
    return np.array([play(player, reservoir, horizon, rng) for player in players], float).T
