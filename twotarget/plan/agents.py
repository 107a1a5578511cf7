"""An agent, from a policy's call or from a saved state."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np

from twotarget.bandit.agents import Agent
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.rules.base import Curve, Search
from twotarget.bandit.rules.schedule import Schedule
from twotarget.config import values
from twotarget.config.document import from_python
from twotarget.config.settings import Config, Seed
from twotarget.errors import InputError, users_code
from twotarget.limits import FORMAT
from twotarget.plan.bandit import BanditProblem

UNTOLD_REACH = 2**10
"""What a rule that needs no horizon is first made ready for."""


def new_agent(keys: Mapping[str, Any], seed: int | None, known: Reservoir | None = None) -> Agent:
    """`keys` are a config's. A `known` reservoir stands in for the one that they name."""
    config = Config.of(from_python(keys, ""), {})
    problem = BanditProblem(config)
    horizons = config.horizons() if keys["horizons"] is not None else [None]
    if len(problem) * len(horizons) > 1:
        raise InputError("an agent takes one value for each parameter, not a list")
    [call], [source] = problem.policies, problem.reservoirs
    [(_, world)] = problem.worlds(source, known)
    given, horizon = problem.loaded(call), call.values.get("horizon", horizons[0])
    if horizon is None and "horizon" in call.entry.reads(given, world):
        raise InputError(f"{call.entry.name} needs a horizon; tuned-anytime needs none")

    with users_code(lambda cause: InputError(cause, call.where)):
        call.entry.refuse_idle(given, [world])
        rule = call.entry.rule(world, horizon or 1, given, UNTOLD_REACH)
        if isinstance(rule, Curve):
            raise InputError(f"{rule.name} is a reference curve, which nothing can play")
        if isinstance(rule, Search):
            rule = rule.finish(rule.find(horizon or UNTOLD_REACH))
    told = given.get("reservoir", world.reservoir)
    origin = {
        "policy": str(call.without("reservoir")),
        "reservoir": _saved(told) or str(call.values.get("reservoir", source)),
        "horizon": horizons[0],
        "batch": world.batch,
    }
    seed = secrets.randbits(63) if seed is None else values.convert(from_python(seed, "seed"), Seed)
    return Agent(rule, world.supply, call.entry.fallback_prior(world, given), seed % 2**160, origin)


def saved_agent(state: Any) -> Agent:
    if not isinstance(state, Mapping) or state.get("tool") != "twotarget" or "record" not in state:
        raise InputError(
            "expected what an agent's state() gave, read back with json.loads", "state"
        )
    if state.get("format_version") != FORMAT:
        raise InputError("this agent is from a newer twotarget; upgrade to read it", "state")
    try:
        supply, seed = state["supply"], int(state["seed"])
        if "schedule" in state:
            agent = Agent(Schedule(dict(zip(*state["schedule"], strict=True))), supply, seed=seed)
        else:
            told = state["reservoir"]
            known = None if isinstance(told, str) else _atoms(**told)
            keys = {"policy": state["policy"], "reservoir": None if known else told}
            keys |= {"horizons": state["horizon"], "supply": supply, "batch": state["batch"]}
            agent = new_agent(keys, seed, known)
        agent.prior = float(state["prior"][0]), float(state["prior"][1])
        agent.restore(state)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"it is damaged: {error!r}", "state") from None
    return agent


def _saved(reservoir: Reservoir) -> dict[str, Any] | None:
    """Atoms are saved whole, since the catalogue that they came from will change."""
    if not isinstance(reservoir, Discrete):
        return None
    means, weights = reservoir.means.tolist(), reservoir.weights.tolist()
    return {"means": means, "weights": weights, "top": reservoir.top}


def _atoms(means: list[float], weights: list[float], top: float) -> Reservoir:
    return Discrete(np.array(means, float), np.array(weights, float), top)
