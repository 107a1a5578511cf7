"""Bayati, Hamidi, Johari and Khosravi, on greedy algorithms with many arms (2020)."""

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.greedy import Greedy


@policy("greedy", pooled=True)
def greedy() -> Greedy:
    """The highest mean; while every mean is 0, the arm with the fewest pulls."""
    return Greedy()
