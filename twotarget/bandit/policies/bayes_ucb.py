"""Bayes-UCB (Kaufmann, Cappé and Garivier, 2012), under a flat prior.

At the level L = ln t, the index is the quantile that has e^(−L) of the posterior above it. The
posterior is log-concave, so the index is concave in L, as the tournament needs.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.index_formula import Terms
from twotarget.compiled import with_methods
from twotarget.compiled.special import c_function


@with_methods
class UpperQuantile(NamedTuple):
    betaincinv: Callable[..., float]

    @classmethod
    def of(cls) -> UpperQuantile:
        return cls(c_function("betaincinv"))

    def __reduce__(self) -> tuple[Callable[[], UpperQuantile], tuple[()]]:
        return UpperQuantile.of, ()  # An address means nothing in a worker's process.

    def level(self, time: int) -> float:
        return max(math.log(time), 1e-12)  # At 0 the quantile would have no tangent.

    def terms(self, successes: float, pulls: float, level: float) -> Terms:
        """The tangent to −v, where v is 1 less the quantile. That keeps its digits near 1."""
        a, b = 1 + pulls - successes, 1 + successes
        v = self.betaincinv(a, b, math.exp(-level), 0)
        log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
        log_density = (a - 1) * math.log(v) + (b - 1) * math.log1p(-v) - log_beta
        slope = math.exp(-level - log_density)
        return Terms(-v - slope * level, 0.0, slope)


@policy("bayes-ucb", pooled=True, reserved=False)
def bayes_ucb() -> Index:
    """The highest 1 − 1/t quantile of a Beta posterior (Kaufmann, Cappé and Garivier, 2012)."""
    return Index(UpperQuantile.of(), confidence_bound=True, needs_a_result=False, nanoseconds=500)
