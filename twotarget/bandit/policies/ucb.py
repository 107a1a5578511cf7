"""Upper confidence bounds, for an arm with mean x over s pulls at pull t.

Each index is written as the terms of mean + spread·√L + offset·L, where the level L is the part
that all arms share. That is what lets one engine play them all without working out every index.
"""

import math
from typing import Annotated

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.pools import Index, Terms
from twotarget.bandit.theory import Tail
from twotarget.registry import Within

C = Annotated[float, Within(0, 1e6)]
Constant = tuple[float]


def _log_level(t: int, c: Constant) -> float:
    return c[0] * math.log(t)


def _ucb(successes: float, s: float, level: float, c: Constant) -> Terms:
    return successes / s, math.sqrt(1 / s), 0.0


@policy("ucb", pooled=True)
def ucb(c: C = 2) -> Index:
    """The highest x + √(c·ln t/s) (Auer, Cesa-Bianchi and Fischer, 2002)."""
    return Index(_ucb, _log_level, (float(c),))


def _kl(successes: float, s: float, level: float, c: Constant) -> Terms:
    """The tangent to u − 1, which keeps the digits that u would lose."""
    x, y = successes / s, (s - successes) / s
    if y <= 0:
        return 0.0, 0.0, 0.0
    # Solve kl(x, 1 − v) = level/s by Newton's method in z = ln(v/y), where it is convex.
    budget = max(level, 1e-12) / s
    z = -math.sqrt(2 * budget * x / y) - budget / y
    v = y * math.exp(z)
    step = 1.0
    while x and abs(step) > 1e-7 * abs(z):
        step = (-y * z - x * math.log1p((y - v) / x) - budget) * (1 - v) / (y - v)
        z += step
        v = y * math.exp(z)
    slope = v * (1 - v) / (s * (y - v))
    return -v - slope * level, 0.0, slope


@policy("kl-ucb", pooled=True)
def kl_ucb(c: C = 1) -> Index:
    """The highest u with s·kl(x, u) ≤ c·ln t (Garivier and Cappé, 2011)."""
    return Index(_kl, _log_level, (float(c),), terms="tangent")


def _moss(successes: float, s: float, level: float, share: Constant) -> Terms:
    return successes / s + math.sqrt(max(math.log(share[0] / s), 0) / s), 0.0, 0.0


@policy("moss", pooled=True)
def moss(horizon: int, arms: int) -> Index:
    """The highest x + √(max(0, ln(n/(K·s)))/s), among K arms (Audibert and Bubeck, 2009)."""
    return Index(_moss, constants=(horizon / arms,))


def _exploration(t: int, c: Constant) -> float:
    return c[0] * 2 * math.log(10 * math.log(max(t, 2)))


def _ucb_v(successes: float, s: float, level: float, c: Constant) -> Terms:
    x = successes / s
    return x, math.sqrt(2 * x * (1 - x) / s), 3 / s


@policy("ucb-f", pooled=True)
def ucb_f(c: C = 1) -> Index:
    """The highest x + √(2x(1−x)E/s) + 3E/s, E = 2c·ln(10·ln t) (Wang, Audibert and Munos, 2008)."""
    return Index(_ucb_v, _exploration, (float(c),))


@policy("ucb-air")
def ucb_air(tail: Tail, *, c: C = 1) -> Index:
    """ucb-f, with a new arm whenever fewer than t^(βγ) have been tried (the same paper)."""
    return Index(_ucb_v, _exploration, (float(c),), growth=tail.exponent)
