"""Rules that choose afresh at each pull, among a pool of arms. Ties go to the arm drawn first."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.base import NEVER, Rule
from twotarget.compiled import compiled, inlined

NOT_A_NUMBER = 2**63 - 1

Terms = tuple[float, float, float]
"""An index at level L, as mean + spread·√L + offset·L."""

Formula = Callable[[float, float, float, Any], Terms]
"""Of an arm's successes and pulls, the level, and the rule's constants."""


@dataclass(frozen=True, kw_only=True)
class Pool(Rule):
    arms: int = 0
    """The pool's size, which the policy's declaration fills in."""


@dataclass(frozen=True)
class Thompson(Pool):
    """The highest draw from Beta(a + successes, b + failures), from the known results."""

    prior: tuple[float, float]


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


def highest(
    formula: Formula, level: float, constants: Any, successes: Floats, pulls: Floats, keys: Ints
) -> int:
    """The arm of highest index, or −1 if one is not a number. `keys` is room to work in."""
    for arm in range(len(keys)):
        keys[arm] = key(value(formula(successes[arm], pulls[arm], level, constants), level))
    return first_highest(keys)


_highest = compiled(highest)


def choose(rule: Index, successes: Floats, pulls: Floats, time: int, rng: Generator) -> int:
    """The same for one decision, from Python."""
    level, keys = rule.level(time, rule.constants), np.empty(len(pulls), np.int64)
    return _highest(rule.formula, level, rule.with_luck(rng), successes, pulls, keys)


@inlined
def key(index: float) -> int:
    """An integer that orders as the index does. Unlike floats, these compare in vector form."""
    bits = np.float64(index).view(np.int64)
    return NOT_A_NUMBER if index != index else bits ^ ((bits >> 63) & NOT_A_NUMBER)  # type: ignore[return-value]


@inlined
def first_highest(keys: Ints) -> int:
    top, first = -NOT_A_NUMBER, len(keys)
    for arm in range(len(keys)):
        top = max(top, keys[arm])
    for arm in range(len(keys)):
        first = min(first, arm if keys[arm] == top else len(keys))
    return -1 if top == NOT_A_NUMBER else first


@inlined
def mean(successes: float, pulls: float, level: float, prior: tuple[float, float]) -> Terms:
    """(a + successes)/(a + b + pulls). Among means of 0, the fewest pulls come first.

    Every rule falls back on this once it asks for an arm that does not exist.
    """
    x = (prior[0] + successes) / (prior[0] + prior[1] + pulls)
    return x if x else 1e-30 / pulls, 0.0, 0.0
