"""Exact and simulated regret for infinite-armed Bernoulli bandits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twotarget.api import agent, run
    from twotarget.bandit.policies import policy
    from twotarget.bandit.policies.own_index import index
    from twotarget.bandit.policies.own_selector import selector
    from twotarget.bandit.roots import floor_root
    from twotarget.bandit.rules.schedule import Schedule
    from twotarget.bandit.theory import Tail
    from twotarget.errors import InputError, RunError
    from twotarget.output.figures.curves import plot

__all__ = [
    "InputError",
    "RunError",
    "Schedule",
    "Tail",
    "agent",
    "floor_root",
    "index",
    "plot",
    "policy",
    "run",
    "selector",
]

_HOMES = {
    "InputError": "errors",
    "RunError": "errors",
    "Schedule": "bandit.rules.schedule",
    "Tail": "bandit.theory",
    "agent": "api",
    "floor_root": "bandit.roots",
    "index": "bandit.policies.own_index",
    "plot": "output.figures.curves",
    "policy": "bandit.policies",
    "run": "api",
    "selector": "bandit.policies.own_selector",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `twotarget --help` need not import numpy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'twotarget' has no attribute {name!r}")
    return getattr(import_module(f"twotarget.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
