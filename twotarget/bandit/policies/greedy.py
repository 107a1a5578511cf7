"""Bayati, Hamidi, Johari and Khosravi, on greedy algorithms with many arms (2020)."""

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.pools import Index, mean


@policy("greedy", pooled=True)
def greedy() -> Index:
    """The highest mean; while every mean is 0, the arm with the fewest pulls."""
    return Index(mean, constants=(0.0, 0.0))
