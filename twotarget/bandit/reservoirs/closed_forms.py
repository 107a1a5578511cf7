"""Beta and uniform reservoirs."""

import math
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.base import Urn
from twotarget.bandit.reservoirs.continuous import SPAN, Continuous
from twotarget.bandit.reservoirs.nodes import Sampler
from twotarget.bandit.roots import exp, rational
from twotarget.bandit.theory import Tail


class Beta(Continuous):
    """θ ~ Beta(a, b), where every posterior has a closed form."""

    def __init__(self, a: float, b: float) -> None:
        self.a, self.b, self.top = float(a), float(b), 1.0
        self.key = f"beta({self.a},{self.b})"
        self.tail = Tail(_alpha(rational(a), rational(b)), rational(b))
        self.edges = np.union1d(SPAN, self.likelihood_edges(a + b + 1, b))

    def log_density(self, y: Floats) -> Floats:
        return -self.b * np.logaddexp(0, -y) - self.a * np.logaddexp(0, y)

    def expected_gap(self, pulls: Ints, failures: Ints) -> Floats:
        return (self.b + failures) / (self.a + self.b + pulls)

    def count_law(self, pulls: Ints, failures: Ints) -> tuple[Floats, Floats]:
        log_chance = (
            _log_multisets(self.a, pulls - failures)
            + _log_multisets(self.b, failures)
            - _log_multisets(self.a + self.b, pulls)
        )
        return np.exp(log_chance), self.expected_gap(pulls, failures)

    def fitted(self) -> tuple[float, float]:
        return self.a, self.b

    def draw(self, rng: Generator, size: int) -> Floats:
        if self.b not in (1, 2, 3):
            return rng.beta(self.b, self.a, size)
        # For whole b, θ is a product of Beta(a + i, 1) draws, which are several times cheaper.
        logs = (rng.standard_exponential(size) / -(self.a + i) for i in range(int(self.b)))
        return -np.expm1(sum(logs))

    def urn(self) -> Urn:
        return Urn(self.a, self.b, np.empty(0), np.empty(0))

    def posterior(self, successes: Ints, failures: Ints) -> Sampler:
        a, b = self.a + successes, self.b + failures
        return lambda rng, records: rng.beta(b[records], a[records])


class Uniform(Continuous):
    """θ is uniform on a part of [0, 1]."""

    def __init__(self, low: float, high: float) -> None:
        self.low, self.top = float(low), float(high)
        self.key = f"uniform({self.low},{self.top})"
        self.tail = Tail(1 / (1 - rational(low)), Fraction(1)) if high == 1 else None

    def log_density(self, y: Floats) -> Floats:
        return -np.logaddexp(0, -y) - np.logaddexp(0, y)


def _alpha(a: Fraction, b: Fraction) -> Fraction:
    """α = 1/(b·B(a, b)), which is rational if a or b is whole."""
    for whole, other in ((b, a - 1), (a - 1, b)):
        if whole.denominator == 1 and whole <= 1000:
            return math.prod((1 + other / i for i in range(1, int(whole) + 1)), start=Fraction(1))
    return exp(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b + 1))


def _log_multisets(x: float, counts: Ints) -> Floats:
    """ln(Γ(x + k)/(Γ(x)·k!)) for each count k, as a running sum: gammaln would lose digits."""
    least, most = int(counts.min()), int(counts.max())
    terms = np.arange(most + 1.0)
    np.log1p(np.divide(x - 1, terms[1:], out=terms[1:]), out=terms[1:])
    terms[least] = terms[: least + 1].sum()
    return np.cumsum(terms[least:])[counts - least]
