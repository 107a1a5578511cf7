"""Agents that were pickled at format 1 name these classes. They knew only their present arm."""

from typing import Any

from twotarget.bandit.agents.agent import Agent
from twotarget.bandit.agents.minds import WalkMind
from twotarget.bandit.anytime import first_outgrown, second_outgrown
from twotarget.bandit.rules.schedule import Schedule


class ScheduleAgent(Agent):
    def __setstate__(self, old: dict[str, Any]) -> None:
        _become_agent(self, old, Agent(Schedule(old["targets"])))


class AnytimeAgent(Agent):
    def __setstate__(self, old: dict[str, Any]) -> None:
        rule, data = old["rule"], old["rule"].data(0)
        tail = {"alpha": float(rule.tail.alpha), "beta": float(rule.tail.beta)}
        policy = {"name": "two-target-anytime", "m": rule.m, **tail}
        agent = Agent(
            rule, origin={"policy": policy, "reservoir": "uniform", "horizon": None, "batch": 1}
        )
        expiry = first_outgrown(data, old["L1"])
        if old["failures"] >= rule.m:
            expiry = max(min(expiry, second_outgrown(data, old["L2"])), old["time"] + 1)
        _become_agent(self, old, agent, float(expiry))


def _become_agent(self: Agent, old: dict[str, Any], agent: Agent, note: float = 0.0) -> None:
    self.__class__, self.__dict__ = Agent, agent.__dict__
    mind, record, arm = agent._mind, agent.record, old["arm"]
    assert isinstance(mind, WalkMind)
    counts = {name: [0] * arm + [old[name]] for name in ("successes", "failures")}
    record.restore(counts | {"waiting": [arm] * old["_selected"], "time": old["time"]})
    mind.arm, mind.notes[0] = arm, note
    mind.watch(old["successes"], old["failures"], spent=False)
