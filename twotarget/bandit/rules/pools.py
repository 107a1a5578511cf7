"""Rules that choose afresh at each pull, among a pool of arms. Ties go to the arm drawn first."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.pool import Pool
from twotarget.compiled import compiled, inlined

NOT_A_NUMBER = 2**63 - 1

Terms = tuple[float, float, float]
"""An index at level L, as mean + spread·√L + offset·L."""

Formula = Callable[[float, float, float, Any], Terms]
"""Of an arm's successes and pulls, the level, and the rule's constants."""


def clock(time: int, constants: Any) -> float:
    """The level of an index that reads the time itself, or not at all."""
    return float(time)


@dataclass(frozen=True)
class Index(Pool):
    """The highest index. Arms with no known result come first, by fewest pulls.

    A waiting pull counts among an arm's pulls, at the mean of its known results.
    """

    formula: Formula
    level: Callable[[int, Any], float] = clock
    """What all arms share at pull t. It never falls."""

    constants: tuple[Any, ...] = ()
    terms: Literal["exact", "tangent", "still", "opaque"] = "exact"
    """What the terms say of later levels, which decides the shortcuts.

    `exact` ones are positive, and hold until the arm is pulled. A `tangent` bounds a concave index
    from above, which no success lowers. The others are a user's, who ignores the time or does not.
    """

    random: bool = False
    """Whether a generator comes last among the constants."""

    growth: float | None = None
    """If set, a new arm joins whenever fewer than t to this power have been tried."""

    @property
    def arm_bits(self) -> int:
        return (1 << self.arms.bit_length()) - 1

    def with_luck(self, rng: Generator) -> tuple[Any, ...]:
        return (*self.constants, rng) if self.random else self.constants

    @cached_property
    def arrivals(self) -> Ints:
        """The pull at which each arm joins the pool."""
        tried = np.arange(self.arms)
        # Rounding must not carry a whole power down to the one before.
        with np.errstate(over="ignore"):
            due = np.floor(tried ** (1 / (self.growth or 1)) * (1 + 1e-14))
        return np.minimum(due, NEVER).astype(np.int64) + 1

    @property
    def one_run(self) -> bool:  # type: ignore[override]
        return self.growth is None


@inlined
def value(terms: Terms, level: float) -> float:
    return terms[0] + terms[1] * math.sqrt(level) + terms[2] * level


@inlined
def key(index: float, arm: int, arm_bits: int) -> int:
    """An integer that orders as the index does, with the arm in place of its last few digits.

    Unlike floats, these are compared in vector form, and the highest says whose it is.
    """
    bits = int(np.float64(index).view(np.int64))
    ordered = NOT_A_NUMBER if index != index else bits ^ ((bits >> 63) & NOT_A_NUMBER)
    return (ordered | arm_bits) - arm


@inlined
def owner(key: int, arm_bits: int) -> int:
    """The key's arm, or −1 if its index is not a number."""
    return -1 if key | arm_bits == NOT_A_NUMBER else ~key & arm_bits


@inlined
def highest(
    formula: Formula, level: float, constants: Any, successes: Floats, pulls: Floats, arm_bits: int
) -> int:
    top = -NOT_A_NUMBER
    for arm in range(len(pulls)):
        index = value(formula(successes[arm], pulls[arm], level, constants), level)
        top = max(top, key(index, arm, arm_bits))
    return owner(top, arm_bits)


_highest = compiled(highest)


def choose(rule: Index, successes: Floats, pulls: Floats, time: int, rng: Generator) -> int:
    """The arm of highest index, or −1 if one is not a number."""
    level, constants = rule.level(time, rule.constants), rule.with_luck(rng)
    return _highest(rule.formula, level, constants, successes, pulls, rule.arm_bits)


@inlined
def mean(successes: float, pulls: float, level: float, prior: tuple[float, float]) -> Terms:
    """(a + successes)/(a + b + pulls). Among means of 0, the fewest pulls come first.

    Every rule falls back on this once it asks for an arm that does not exist.
    """
    x = (prior[0] + successes) / (prior[0] + prior[1] + pulls)
    return x if x else 1e-30 / pulls, 0.0, 0.0
