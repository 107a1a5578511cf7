"""The policies, one family a file. Importing a file registers its policies."""

from twotarget.bandit.policies import (
    berry,
    bound,
    cbt,
    gittins,
    given,
    greedy,
    optimal,
    thompson,
    tuned,
    two_target,
    ucb,
)
from twotarget.bandit.policies.declare import POLICIES, Policy, policy

__all__ = [
    "POLICIES",
    "Policy",
    "berry",
    "bound",
    "cbt",
    "gittins",
    "given",
    "greedy",
    "optimal",
    "policy",
    "thompson",
    "tuned",
    "two_target",
    "ucb",
]
