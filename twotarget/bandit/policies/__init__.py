"""The policies, one family a file. Importing a file registers its policies, in this order."""

from importlib import import_module

from twotarget.bandit.policies.declare import POLICIES, Policy, policy

__all__ = ["POLICIES", "Policy", "policy"]

_FAMILIES = (
    *("two_target", "two_target_anytime", "berry", "single_target_anytime", "failures_in_a_row"),
    *("cbt", "given", "random_play", "greedy", "ucb", "bayes_ucb", "thompson", "ids"),
    *("tuned", "gittins", "empirical_gittins", "optimal", "bound"),
)

for _family in _FAMILIES:
    import_module(f"{__name__}.{_family}")
