"""The policies, one family a file. Importing a file registers its policies, in this order."""

from importlib import import_module

from twotarget.bandit.policies.declare import POLICIES, Policy, policy

__all__ = ["POLICIES", "Policy", "policy"]

_FAMILIES = (
    *("two_target", "two_target_anytime", "berry", "cbt", "given"),
    *("greedy", "ucb", "thompson"),
    *("tuned", "gittins", "optimal", "bound"),
)

for _family in _FAMILIES:
    import_module(f"{__name__}.{_family}")
