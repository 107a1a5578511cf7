"""An agent, from a policy's call or from a saved state."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twotarget.bandit.agent import Agent
from twotarget.bandit.policies import POLICIES, Policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.rules.base import Curve, Search
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.bandit.world import World
from twotarget.config import values
from twotarget.config.calls import Call
from twotarget.config.document import from_python
from twotarget.config.settings import Config, Seed
from twotarget.errors import InputError, users_code
from twotarget.limits import FORMAT, MAX_POOL
from twotarget.plan import format_2
from twotarget.plan.bandit import BanditProblem
from twotarget.registry import Registry

UNTOLD_REACH = 2**10
"""The pulls that a rule which needs no horizon is first made ready for."""


@dataclass(frozen=True)
class _Request:
    """What a user's arguments, or a saved state, say about a policy."""

    call: Call[Policy]
    world: World
    given: dict[str, Any]
    horizon: int | None
    reservoir_call: str

    @classmethod
    def of(
        cls, keys: Mapping[str, Any], policies: Registry[Policy], known: Reservoir | None = None
    ) -> _Request:
        """`keys` are a config's. A `known` reservoir stands in for the one that they name."""
        config = Config.of(from_python(keys, ""), {})
        problem = BanditProblem(config, policies)
        horizons = config.horizons() if keys["horizons"] is not None else [None]
        if len(problem) * len(horizons) > 1:
            raise InputError("an agent takes one value for each parameter, not a list")
        [call], [source] = problem.policies, problem.reservoirs
        [(_, world)] = problem.worlds(source, known)
        told = str(call.values.get("reservoir", source))
        return cls(call, world, problem.loaded(call), horizons[0], told)

    def agent(self, seed: int, prior: tuple[float, float], saved_arms: int | None = None) -> Agent:
        policy, world = self.call.entry, self.world
        horizon = self.given.get("horizon", self.horizon)
        with users_code(lambda cause: InputError(cause, self.call.where)):
            rule = policy.rule(world, horizon or 1, self.given, UNTOLD_REACH)
            if isinstance(rule, Curve):
                raise InputError(f"{rule.name} is a reference curve, which nothing can play")
            if isinstance(rule, Search) and rule.with_arms and saved_arms:
                rule = rule.with_arms(saved_arms)
            elif isinstance(rule, Search):
                rule = rule.finish(rule.find(horizon or UNTOLD_REACH))
        if isinstance(rule, UsersClass):
            rule = replace(rule, seed=seed)
        if isinstance(rule, Index) and rule.growth:  # It adds arms for as long as it plays.
            rule = replace(rule, arms=world.supply or 0)
        origin = {
            "policy": str(self.call.without("reservoir")),
            "built_in": policy.built_in,
            "reservoir": _atoms_of(self.given.get("reservoir", world.reservoir))
            or self.reservoir_call,
            "horizon": self.horizon,
            "batch": world.batch,
        }
        if isinstance(rule, Pool) and rule.arms:  # So that no new default or search can change it.
            origin["arms"] = rule.arms
        agent = Agent(rule, world.supply, prior, seed, origin)
        agent.policy = policy
        return agent


def new_agent(keys: Mapping[str, Any], seed: int | None) -> Agent:
    request = _Request.of(keys, POLICIES)
    policy, given, world = request.call.entry, request.given, request.world
    if not given.get("horizon", request.horizon) and "horizon" in policy.reads(given, world):
        by_default = "horizon" not in policy.asks
        hint = "or else arms, to size its pool" if by_default else "unlike the anytime policies"
        raise InputError(f"{policy.name} needs a horizon, {hint}")
    with users_code(lambda cause: InputError(cause, request.call.where)):
        policy.refuse_idle(given, [world])
    seed = secrets.randbits(63) if seed is None else values.convert(from_python(seed, "seed"), Seed)
    return request.agent(seed % 2**160, policy.fallback_prior(world, given))


def saved_agent(state: Any, policies: Registry[Policy] = POLICIES) -> Agent:
    if not isinstance(state, Mapping) or state.get("tool") != "twotarget" or "record" not in state:
        raise InputError(
            "expected what an agent's state() gave, read back with json.loads", "state"
        )
    if state.get("format_version") not in (2, FORMAT):
        raise InputError("this agent is from a newer twotarget; upgrade to read it", "state")
    try:
        agent = _unplayed(state, policies)
        agent.restore(format_2.migrated(state, agent.rule) if _is_format_2(state) else state)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"it is damaged: {error!r}", "state") from None
    return agent


def _is_format_2(state: Mapping[str, Any]) -> bool:
    return state["format_version"] == 2


def _unplayed(state: Mapping[str, Any], policies: Registry[Policy]) -> Agent:
    """The saved agent as it was before its first pull."""
    supply, seed, (a, b) = state["supply"], int(state["seed"]), map(float, state["prior"])
    if not 0 < min(a, b) <= a + b < math.inf:
        raise ValueError("its prior is no Beta law")
    for size in (supply, state.get("arms")):
        if size is not None and not (isinstance(size, int) and 1 <= size <= MAX_POOL):
            raise ValueError(f"{size!r} is no number of arms")
    if supply and state.get("arms", 0) > supply:
        raise ValueError("its pool is larger than its supply")
    if "schedule" in state:
        return Agent(Schedule(dict(zip(*state["schedule"], strict=True))), supply, (a, b), seed)

    told = state["reservoir"]
    known = None if isinstance(told, str) else _reservoir_of(**told)
    keys = {"policy": state["policy"], "reservoir": None if known else told, "supply": supply}
    keys |= {"horizons": state["horizon"], "batch": state["batch"]}
    request = _Request.of(keys, _as_saved(state, policies), known)
    policy, given = request.call.entry, request.given
    if policy.pooled and not _is_format_2(state):
        given["arms"] = state["arms"]
    elif policy.pooled and not (given.get("arms") or supply):
        tail = policy.tail(request.world.reservoir, given)
        given["arms"] = format_2.default_pool(given.get("horizon") or state["horizon"], tail)
    return request.agent(seed, (a, b), state.get("arms"))


def _as_saved(state: Mapping[str, Any], policies: Registry[Policy]) -> Registry[Policy]:
    """A name that is not reserved may be a user's or ours. In format 2 it was always a user's."""
    if state.get("built_in"):
        return policies.as_shipped()
    name = str(state["policy"]).partition("(")[0]
    named = policies.get(name)
    if (named and named.built_in and not named.reserved) or (not named and "built_in" in state):
        raise InputError(f'its "{name}" is not a built-in policy; give its plugin', "state")
    return policies


def _atoms_of(reservoir: Reservoir) -> dict[str, Any] | None:
    """Atoms are saved whole, since the catalogue that they came from will change."""
    if not isinstance(reservoir, Discrete):
        return None
    means, weights = reservoir.means.tolist(), reservoir.weights.tolist()
    return {"means": means, "weights": weights, "top": reservoir.top}


def _reservoir_of(means: list[float], weights: list[float], top: float) -> Reservoir:
    return Discrete(np.array(means, float), np.array(weights, float), top)
