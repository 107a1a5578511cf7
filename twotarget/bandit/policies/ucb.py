"""Upper confidence bounds, for an arm with mean x over s pulls at pull t.

Each is written as terms in a level L, which is the part that all arms share. That lets a shortcut
play them without working out every index: see `rules/index_formula.py`.
"""

import math
from typing import Annotated, NamedTuple

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.index_formula import Terms
from twotarget.bandit.theory import Tail
from twotarget.compiled import inlined, with_methods
from twotarget.registry import Within

C = Annotated[float, Within(0, 1e6)]

ROUNDING = 1e-15
"""The error of a divergence that is worked out in floats."""

LAST_STEP = 1e-4
"""As a share of the root. After so small a step, Halley's method is off by about its cube."""

LEAST_V = 1e-100
"""With a c in the hundreds, bounds come so near to 1 that even 1 − u would round to 0."""


@with_methods
class Ucb(NamedTuple):
    c: float

    def level(self, time: int) -> float:
        return self.c * math.log(time)

    def terms(self, successes: float, s: float, level: float) -> Terms:
        return Terms(successes / s, math.sqrt(1 / s), 0.0)


@policy("ucb", pooled=True)
def ucb(c: C = 2) -> Index:
    """The highest x + √(c·ln t/s) (Auer, Cesa-Bianchi and Fischer, 2002)."""
    return Index(Ucb(float(c)))


@with_methods
class KlUcb(NamedTuple):
    c: float

    def level(self, time: int) -> float:
        return self.c * math.log(time)

    def terms(self, successes: float, s: float, level: float) -> Terms:
        """The tangent to −v, where v = 1 − u. That keeps the digits which u would lose."""
        x, y = successes / s, (s - successes) / s
        if y <= 0:
            return Terms(0.0, 0.0, 0.0)
        z = _kl_root(x, y, level / s) if x else -level / s
        v = y * math.exp(z)
        slope = v / s * ((1 - v) / max(y - v, ROUNDING * y) if x else 1)
        if v < LEAST_V:  # Let it fall only as 1/|ln v| from here, which keeps the arms' order.
            log_v = z + math.log(y)
            v = LEAST_V * math.log(LEAST_V) / log_v
            slope = v / (-log_v * s * y)
        return Terms(-v - slope * level, 0.0, slope)


@inlined
def _kl_root(x: float, y: float, budget: float) -> float:
    """ln(v/y), for the v below y = 1 − x with kl(x, 1 − v) = budget, by Halley's method."""
    z = -math.sqrt(2 * budget * x / y) - budget * (2 - x) / (3 * y)  # Its series, to two terms.
    while True:
        v = y * math.exp(z)
        excess = -y * z - x * math.log((1 - v) / x) - budget
        if abs(excess) < ROUNDING:
            return z
        step = excess * (1 - v) * (y - v) / ((y - v) ** 2 - excess * x * v / 2)
        z += step
        if not abs(step) > LAST_STEP * abs(z):
            return z


@policy("kl-ucb", pooled=True)
def kl_ucb(c: C = 1) -> Index:
    """The highest u with s·kl(x, u) ≤ c·ln t (Garivier and Cappé, 2011)."""
    return Index(KlUcb(float(c)), confidence_bound=True)


@with_methods
class Moss(NamedTuple):
    pulls_per_arm: float

    def level(self, time: int) -> float:
        return 1.0

    def terms(self, successes: float, s: float, level: float) -> Terms:
        bonus = math.sqrt(max(math.log(self.pulls_per_arm / s), 0) / s)
        return Terms(successes / s + bonus, 0.0, 0.0)


@policy("moss", pooled=True)
def moss(horizon: int, arms: int) -> Index:
    """The highest x + √(max(0, ln(n/(K·s)))/s), among K arms (Audibert and Bubeck, 2009)."""
    return Index(Moss(horizon / arms))


@with_methods
class UcbV(NamedTuple):
    c: float

    def level(self, time: int) -> float:
        return self.c * 2 * math.log(10 * math.log(max(time, 2)))

    def terms(self, successes: float, s: float, level: float) -> Terms:
        x = successes / s
        return Terms(x, math.sqrt(2 * x * (1 - x) / s), 3 / s)


@policy("ucb-f", pooled=True)
def ucb_f(c: C = 1) -> Index:
    """The highest x + √(2x(1−x)E/s) + 3E/s, E = 2c·ln(10·ln t) (Wang, Audibert and Munos, 2008)."""
    return Index(UcbV(float(c)))


@policy("ucb-air")
def ucb_air(tail: Tail, *, c: C = 1) -> Index:
    """ucb-f, with a new arm whenever fewer than t^(βγ) have been tried (the same paper)."""
    return Index(UcbV(float(c)), growth=tail.exponent)
