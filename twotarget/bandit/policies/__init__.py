"""The policies, one family a file. Importing a file registers its policies."""

from twotarget.bandit.policies import berry, cbt, optimal, pools, tuned, two_target
from twotarget.bandit.policies.declare import POLICIES, Policy, policy

__all__ = [
    "POLICIES",
    "Policy",
    "berry",
    "cbt",
    "optimal",
    "policy",
    "pools",
    "tuned",
    "two_target",
]
