"""Exact and simulated regret for infinite-armed Bernoulli bandits."""

# Names load on first use, so that `twotarget --help` need not import numpy.
lazy from twotarget.api import agent, allocate, run
lazy from twotarget.bandit.policies import policy
lazy from twotarget.bandit.policies.own_index import index
lazy from twotarget.bandit.policies.own_selector import selector
lazy from twotarget.bandit.roots import floor_root
lazy from twotarget.bandit.rules.schedule import Schedule
lazy from twotarget.bandit.theory import Tail
lazy from twotarget.errors import InputError, RunError
lazy from twotarget.output.figures.curves import plot

__all__ = [
    "InputError",
    "RunError",
    "Schedule",
    "Tail",
    "agent",
    "allocate",
    "floor_root",
    "index",
    "plot",
    "policy",
    "run",
    "selector",
]
