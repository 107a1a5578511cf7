"""The `@policy` decorator, and how a policy, given what it is told, becomes a rule."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import Parameter
from typing import Annotated, Any, Literal

from twotarget.bandit.reservoirs import Alpha, Reservoir, Shape
from twotarget.bandit.roots import rational
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.rising import Rising
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.bandit.theory import Tail
from twotarget.bandit.world import World
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON, MAX_POOL, short
from twotarget.registry import Decorator, Entry, Registry, Within

M = Annotated[int, Within(2, 1000, hint="for a single test, use single-target")]
Successes = Annotated[int, Within(0, 1e30)]
Count = Annotated[int, Within(1, MAX_HORIZON)]
Arms = Annotated[int, Within(1, MAX_POOL)]

Values = Mapping[str, Any]
Told = Literal["reservoir", "moments", "tail", "nothing"]

OVERRIDES = {"alpha": Alpha, "beta": Shape, "reservoir": Reservoir, "horizon": Count}
"""The parameters that replace what a policy is told, and leave the world alone."""


@dataclass(frozen=True)
class Policy(Entry):
    """A function that gives a rule, or a class whose objects choose arms."""

    limit: Callable[..., float] | None = None
    """The constant that scaled regret tends to, from the tail and m."""

    pooled: bool = False
    """Whether it plays a pool, and so takes `arms`."""

    heeds: Callable[[Values], bool] = lambda values: True
    """Whether, with these values, it uses what it is told."""

    of_reservoir: Told = "reservoir"
    """How much it uses of a reservoir that it asks for."""

    minds_supply: bool = False
    """Whether, with no pool, it still never asks for more arms than there are."""

    yardstick: bool = False
    """Whether it is computed from the true reservoir, and never played."""

    def __post_init__(self) -> None:
        m = self.arguments.get("m")
        if m and (m.annotation not in (m.empty, int, M) or isinstance(m.default, float | str)):
            raise InputError("m is the config's whole number; give this parameter another name")
        if inspect.isclass(self.factory):
            for methods in (["select"], ["update", "streak"]):
                if not any(callable(getattr(self.factory, name, None)) for name in methods):
                    needed = " or ".join(methods)
                    raise InputError(f'the class for "{self.name}" needs a {needed} method')
        elif "rng" in self.arguments and not self.pooled:
            raise InputError(f'"{self.name}" gives a schedule, which cannot depend on rng')

    @cached_property
    def asks(self) -> set[str]:
        """The arguments that are supplied. A default makes some names a parameter instead."""
        optional = {"supply", "batch"} | (set() if inspect.isclass(self.factory) else {"time"})
        bare = {name for name, p in self.arguments.items() if p.default is p.empty}
        always = {*self.supplied, "arms"} if self.pooled else set(self.supplied)
        return always & self.arguments.keys() | optional & bare

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        def optional(name: str, kind: Any, by: Any = Parameter.KEYWORD_ONLY) -> Parameter:
            return Parameter(name, by, default=None, annotation=kind)

        found = (
            {"arms": optional("arms", Arms, Parameter.POSITIONAL_OR_KEYWORD)} if self.pooled else {}
        )
        found |= {name: p for name, p in self.arguments.items() if name not in self.asks}
        if m := found.get("m"):
            found["m"] = m.replace(annotation=M, default=3 if m.default is m.empty else m.default)
        return found | {name: optional(name, OVERRIDES[name]) for name in self._overrides}

    @cached_property
    def _overrides(self) -> list[str]:
        """A policy may have an alpha or beta of its own."""
        has_tail = "tail" in self.asks or self.pooled
        free = [name for name in OVERRIDES if name in self.asks or name not in self.arguments]
        return [name for name in free if has_tail or name in ("reservoir", "horizon")]

    def reads(self, values: Values, world: World) -> set[str]:
        """Which of the overrides could change how it plays."""
        used = set(self.asks) if self.heeds(values) else set()
        if self._sizes_pool(values, world):
            used |= {"horizon", "tail"}
        if "tail" in used:
            stated = {"alpha", "beta"} <= values.keys() & set(self._overrides)
            used |= {"alpha", "beta"} if stated else {"alpha", "beta", "reservoir"}
        if self._may_run_out(world):  # Its guide once the arms run out.
            used.add("reservoir")
        return used & set(self._overrides)

    def told(self, values: Values, world: World) -> Told:
        """The most that it knows of a reservoir, whether that is the true one or not."""
        if self.yardstick or ("reservoir" in self.asks and self.heeds(values)):
            return self.of_reservoir
        if "reservoir" in values and self._may_run_out(world):
            return "moments"  # For its prior once the arms run out.
        uses_tail = ("tail" in self.asks and self.heeds(values)) or self._sizes_pool(values, world)
        has_tail = values.get("reservoir", world.reservoir).tail or "alpha" in values
        return "tail" if uses_tail and has_tail else "nothing"

    def _may_run_out(self, world: World) -> bool:
        return bool(world.supply) and not (self.pooled or self.minds_supply)

    def _sizes_pool(self, values: Values, world: World) -> bool:
        return self.pooled and not (values.get("arms") or world.supply)

    def refuse_idle(self, values: Values, worlds: Iterable[World]) -> None:
        """An override that it would read in none of these worlds is a mistake."""
        read = set().union(*(self.reads(values, world) for world in worlds))
        for name in self._overrides:
            if name in values and name not in read:
                cause = f"{name} would change nothing: as it is set, {self.name} does not use it"
                if name == "horizon":
                    cause += ", so its rows already show regret over time"
                elif "prior" in self.parameters:
                    cause += "; for a Beta prior, give prior=fitted and reservoir=beta(a,b)"
                raise InputError(cause)

    def rule(self, world: World, horizon: int, values: Values, reach: int) -> Rule:
        """The rule, ready for `reach` pulls. `values` may override the world and the horizon."""
        reservoir = values.get("reservoir", world.reservoir)
        horizon = values.get("horizon", horizon)
        tail = self.tail(reservoir, values)
        told = {"horizon": horizon, "reservoir": reservoir, "tail": tail}
        told |= {"supply": world.supply, "batch": world.batch}
        if self.pooled:
            size = values.get("arms") or world.supply or _pool(horizon, _pool_exponent(tail))
            told["arms"] = min(size, world.supply or size)
        own = {k: x for k, x in values.items() if k in self.arguments and k not in self.asks}
        if "m" in self.parameters:
            own.setdefault("m", self.parameters["m"].default)

        try:
            rule = self._made(told, own, reach)
        except NoTail:
            raise NoTail(self.name, reservoir.top) from None
        if isinstance(rule, Index) and rule.growth:
            return replace(rule, arms=_pool(reach, rule.growth, world.supply))
        return replace(rule, arms=told["arms"]) if isinstance(rule, Pool) and self.pooled else rule

    def _made(self, told: Values, own: Values, reach: int) -> Rule:
        asked = {name: told[name] for name in told if name in self.asks}
        if inspect.isclass(self.factory):
            return UsersClass(self.factory, asked, own, "rng" in self.asks)
        if "time" not in self.asks:
            return self._checked(self.factory(**asked, **deepcopy(own)))

        def source(time: int) -> Schedule:
            return self._checked(self.factory(time=time, **asked, **deepcopy(own)))

        return Rising(source, Rising.tabulate(source, reach))

    def _checked(self, made: Any) -> Any:
        if not isinstance(made, Rule | Iterable):
            raise InputError(f"{self.name} must return a Schedule, not {type(made).__name__}")
        return made if isinstance(made, Rule) else Schedule(made)

    def fallback_prior(self, world: World, values: Values) -> tuple[float, float]:
        """The Beta prior that guides it once the arms run out: flat, unless it is told more."""
        told = values.get("reservoir", world.reservoir if "reservoir" in self.asks else None)
        return told.fitted() if told else (1.0, 1.0)

    def limit_for(self, world: World, values: Values) -> float | None:
        """Theory speaks only of the policy as published, on the true tail, in the paper's world."""
        if self.limit and world.plain and world.reservoir.tail and set(values) <= {"m"}:
            return self.limit(world.reservoir.tail, **values)
        return None

    def tail(self, reservoir: Reservoir, values: Values) -> Tail | None:
        stated = {
            k: rational(values[k]) for k in ("alpha", "beta") if k in {*values} & {*self._overrides}
        }
        if reservoir.tail:
            return replace(reservoir.tail, **stated) if stated else reservoir.tail
        if len(stated) == 2:
            return Tail(**stated)
        tail = self.arguments.get("tail")
        if not stated and (not tail or tail.annotation == Tail | None or tail.default is None):
            return None
        raise NoTail(self.name, reservoir.top)


def _pool_exponent(tail: Tail | None) -> float:
    """The least regret grows as n^(β/(β+1)), and so does the number of arms worth trying.

    That holds as n → ∞. On a tail thinner than β = 2 it would give a pool of nearly n arms at any
    horizon that can be run, which is random play. There the pool is √n, as with no tail.
    """
    return tail.exponent if tail and tail.beta <= 2 else 1 / 2


def _pool(horizon: int, exponent: float, supply: int | None = None) -> int:
    """⌈n^exponent⌉ arms, or as many as exist."""
    size = math.ceil(horizon**exponent * (1 - 1e-14))
    if (size := min(size, supply or size)) > MAX_POOL:
        raise InputError(f"the pool would have {short(size)} arms; the limit is {short(MAX_POOL)}")
    return size


class NoTail(InputError):
    """A policy needs the tail, and there is none."""

    def __init__(self, name: str, top: float = 1) -> None:
        since = f", as its support ends at {top:.14g}" * (top < 1)
        super().__init__(
            f"{name} needs a reservoir with a power tail at 1, and this one has no tail{since}; "
            "use tuned, which needs none, or give the policy both alpha and beta"
        )


POLICIES = Registry(Policy, supplied=("horizon", "tail", "reservoir", "rng"))


def policy(
    name: str,
    limit: Callable[..., float] | None = None,
    outright: tuple[str, ...] = (),
    **details: Any,
) -> Decorator:
    """Register a policy under a name that configs can use.

    Decorate a function that returns a `Schedule`, or a class with `select` and with `update` or
    `streak`. Arguments named `horizon`, `tail`, `reservoir`, `supply` and `batch` are supplied, as
    are a function's `time` and a class's `rng`. Any other is a parameter that a config may set.
    Given all the parameters in `outright`, the policy has no use for what it is told.
    """
    if outright:
        details["heeds"] = lambda values: not values.keys() >= set(outright)
    return POLICIES.register(name, limit=limit, **details)
