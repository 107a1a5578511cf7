"""The migration of agents that were pickled at formats 1 and 2. Only such a pickle imports this.

Those pickles hold an agent's inner objects, under the names that their classes had then. Each name
gets a stand-in that only holds attributes. From those the agent's state is made, and loaded.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from twotarget.bandit import agent
from twotarget.bandit.policies.two_target_anytime import time_of_root
from twotarget.bandit.roots import log
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.schedule import Schedule
from twotarget.pickles import load_agent

_OLD_NAMES = {
    "agents.agent": "",
    "agents.minds": "GittinsMind IndexMind LeaderMind PlayerMind ThompsonMind WalkMind",
    "agents.record": "Record",
    "anytime": "Anytime",
    "policies.ucb": "_exploration _kl _log_level _moss _ucb _ucb_v",
    "rules.gittins": "Gittins Tables",
    "rules.pools": "Index Thompson clock mean",
    "rules.schedule": "Stages",
    "tuning": "",
    "tuning.ladder": "Ladder",
    "tuning.lattice": "Solution",
}


class _StandIn:
    def __new__(cls, *fields: object) -> _StandIn:
        return object.__new__(cls)


class _OldAgent(agent.Agent):
    def _become(self, state: dict[str, Any]) -> None:
        header = {"tool": "twotarget", "format_version": 2}
        self.__class__, self.__dict__ = agent.Agent, load_agent(header | state, None).__dict__  # type: ignore[assignment]


class Agent(_OldAgent):
    """Of format 2."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        rule, record, mind = old["rule"], old["record"], old["_mind"]
        kind = type(mind).__name__  # The others could work out all their memory from the record.
        memory = {"LeaderMind": None, "PlayerMind": vars(mind), "WalkMind": vars(mind)}.get(
            kind, {}
        )
        counts = {
            name: list(getattr(record, name)) for name in ("successes", "failures", "waiting")
        }
        rng = old["_rng"].bit_generator.state
        self._become(
            (_origin_of(rule) if isinstance(rule, Schedule) else old["origin"])
            | {name: old[name] for name in ("supply", "prior", "seed")}
            | {"luck": rng["state"]["state"], "half_draw": [rng["has_uint32"], rng["uinteger"]]}
            | {"record": counts | {"time": record.time}, "memory": memory}
        )


class ScheduleAgent(_OldAgent):
    """Of format 1, which knew only its present arm."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        schedule = Schedule(old["targets"])
        unmet = (j for j, target in schedule.tests().items() if target > old["successes"])
        allowed = next(unmet, NEVER) - old["failures"]
        self._become(_origin_of(schedule) | _format_1(old, allowed, NEVER, 0))


class AnytimeAgent(_OldAgent):
    """Of format 1, which held the successes L1 and L2 that its arm had shown at its two tests."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        m, tail, failures = old["rule"].m, old["rule"].tail, old["failures"]
        beta, log_scale = float(tail.beta), log(tail.beta / tail.alpha)
        expiry = time_of_root(old["L1"] + 1, beta + 2, log_scale)
        allowed, until = m - failures if failures else 1, NEVER
        if failures >= m:
            second = time_of_root((old["L2"] + 1) / m, beta + 1, log_scale)
            allowed, until = NEVER, max(min(expiry, second), old["time"] + 1)
        policy = {"name": "two-target-anytime", "m": m, "alpha": float(tail.alpha), "beta": beta}
        origin = {"policy": policy, "reservoir": "uniform", "horizon": None, "batch": 1}
        self._become(origin | _format_1(old, allowed, until, expiry))


def _origin_of(schedule: Schedule) -> dict[str, Any]:
    return {"schedule": [schedule.failures.tolist(), schedule.targets.tolist()]}


def _format_1(old: dict[str, Any], allowed: int, until: int, expiry: int) -> dict[str, Any]:
    """The rest of its state, as format 2 would have had it."""
    arm = old["arm"]
    counts = {name: [0] * arm + [old[name]] for name in ("successes", "failures")}
    return {
        **{"supply": None, "prior": [1, 1], "seed": 0, "luck": 0, "half_draw": [0, 0]},
        "record": counts | {"waiting": [arm] * old["_selected"], "time": old["time"]},
        "memory": {"arm": arm, "patience": allowed, "until": until, "notes": [expiry]},
    }


def _stand_in_for_old_names() -> None:
    for path, names in _OLD_NAMES.items():
        name = f"twotarget.bandit.{path}"
        try:
            module = import_module(name)
        except ModuleNotFoundError:
            module = sys.modules[name] = ModuleType(name)
        for old in names.split():
            vars(module).setdefault(old, type(old, (_StandIn,), {}))
    vars(sys.modules[f"{__name__}.agent"])["Agent"] = Agent


_stand_in_for_old_names()
