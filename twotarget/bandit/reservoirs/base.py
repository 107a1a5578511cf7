"""What the engines ask of a reservoir."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
lazy from scipy.special import xlog1py, xlogy
lazy from scipy.stats import binom

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.nodes import Nodes, Sampler
from twotarget.bandit.theory import Tail


class Urn(NamedTuple):
    """A reservoir as a compiled kernel draws from it: Beta(a, b) if the arrays are empty."""

    a: float
    b: float
    cumulative: Floats
    failure: Floats


class Reservoir(ABC):
    """The distribution of a new arm's mean θ.

    An arm is its chance of failure, 1 − θ, which keeps its digits where θ would round to 1.
    Everything follows from `nodes`; a subclass with closed forms overrides the rest.
    """

    key: str
    """Equal just for reservoirs that behave alike."""

    top: float
    """θ*, the top of the support."""

    tail: Tail | None = None

    listed: Floats = np.empty(0)
    """Its means from worst to best, if it was given as a list of equally likely arms."""

    report: str = ""
    """One line on the data that it was read from, for the user."""

    resamples: tuple[Reservoir, ...] = ()
    """If it is an estimate, others that the same data leave open."""

    @abstractmethod
    def nodes(self, pulls: int, failures: int) -> Nodes:
        """A rule that integrates the chance of any record within so many pulls and failures."""

    def findings(self) -> dict[str, object]:
        """What was worked out about the reservoir, for the manifest."""
        return {"top": self.top, "tail": self.tail and self.tail.record()}

    def mean_gap(self) -> float:
        """E[θ* − θ] for a new arm."""
        return float(self.expected_gap(*np.zeros((2, 1), int))[0])

    def expected_gap(self, pulls: Ints, failures: Ints) -> Floats:
        """E[θ* − θ] for arms with so many failures in so many pulls."""
        return self._condition(pulls, failures)[1]

    def count_law(self, pulls: Ints, failures: Ints) -> tuple[Floats, Floats]:
        """The chance of so many failures in so many pulls, and the expected gap given that."""
        log_sequence, gap = self._condition(pulls, failures)
        # Count the sequences by way of a binomial peak: differences of gammaln lose digits.
        rarer = np.minimum(failures, pulls - failures)
        share = rarer / np.maximum(pulls, 1)
        log_peak = xlogy(rarer, share) + xlog1py(pulls - rarer, -share)
        return binom.pmf(rarer, pulls, share) * np.exp(log_sequence - log_peak), gap

    def fitted(self) -> tuple[float, float]:
        """The a and b of the Beta law with this mean and variance, or the nearest that exists."""
        nodes = self.nodes(1, 1)
        means = np.exp(nodes.log_success)
        mean = min(max(nodes.mean(means), 1e-12), 1 - 1e-12)
        size = mean * (1 - mean) / max(nodes.mean((means - mean) ** 2), 1e-300) - 1
        size = min(max(size, 1e-3), 1e8)
        return size * mean, size * (1 - mean)

    def draw(self, rng: Generator, size: int) -> Floats:
        """New arms' chances of failure."""
        urn = self.urn()
        return urn.failure[np.searchsorted(urn.cumulative, rng.random(size), side="right")]

    def urn(self) -> Urn:
        return _urn(self)

    def posterior(self, successes: Ints, failures: Ints) -> Sampler:
        """Draws chances of failure, for arms with any of these records."""
        return self.finest().sampler(successes, failures)

    def finest(self) -> Nodes:
        """On a continuous reservoir these lie about 0.2% apart in 1 − θ, and get means right."""
        return self.nodes(10**13, 20_000)

    def _condition(self, pulls: Ints, failures: Ints) -> tuple[Floats, Floats]:
        nodes = self.nodes(int(pulls.max(initial=1)), int(failures.max(initial=1)))
        return nodes.condition(pulls - failures, failures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reservoir) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


@lru_cache(maxsize=16)
def _urn(reservoir: Reservoir) -> Urn:
    nodes = reservoir.finest()
    likely = nodes.log_weight > -45
    cumulative = np.cumsum(np.exp(nodes.log_weight[likely]))
    return Urn(0.0, 0.0, cumulative / cumulative[-1], nodes.failure[likely])
