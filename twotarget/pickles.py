"""An agent's pickle is its `state()`, so that no later change of classes needs a migration."""

import copyreg
import pickle
from collections.abc import Callable, Mapping
from typing import Any

lazy import cloudpickle

from twotarget.bandit.agent import Agent
from twotarget.bandit.policies import POLICIES, Policy
from twotarget.bandit.policies.own_index import IndexPolicy
from twotarget.bandit.policies.own_selector import SelectorPolicy
from twotarget.plan.agents import saved_agent

_BY_DECORATOR: dict[str, type[Policy]] = {
    "policy": Policy,
    "index": IndexPolicy,
    "selector": SelectorPolicy,
}


def load_agent(state: Mapping[str, Any], own_policy: tuple[str, str, bytes] | None) -> Agent:
    """Stored pickles name this function, so it must stay where it is."""
    if own_policy is None:
        return saved_agent(state)
    decorator, name, code = own_policy
    policies = POLICIES.as_shipped()
    policies.register(name, _BY_DECORATOR[decorator], pooled=decorator != "policy")(
        pickle.loads(code)
    )
    return saved_agent(state, policies)


def _reduce(agent: Agent) -> tuple[Callable[..., Agent], tuple[Any, ...]]:
    """A user's policy goes with it, by value unless its module can be imported."""
    state, policy = agent.state(), agent.policy
    if policy is None or policy.built_in or "schedule" in state:
        return load_agent, (state, None)
    decorator = next(name for name, kind in _BY_DECORATOR.items() if type(policy) is kind)
    return load_agent, (state, (decorator, policy.name, cloudpickle.dumps(policy.factory)))


copyreg.pickle(Agent, _reduce)
