"""Quadrature for any reservoir with a density.

Integrals are taken in the logit y = ln((high − θ)/(θ − low)), where a power law at either end of
the support is a smooth exponential, by Gauss–Legendre panels.
"""

import math
from abc import abstractmethod
from functools import lru_cache

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs.base import Reservoir
from twotarget.bandit.reservoirs.nodes import Nodes

SPAN = np.arange(-80.0, 41.0)
"""Unit panels, from a gap that no horizon can notice to a mean that none can."""

_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def panels(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Points and weights, with one row for each panel."""
    half = (right - left)[:, None] / 2
    return left[:, None] + half * (1 + _POINTS), half * _WEIGHTS


class Continuous(Reservoir):
    """A density on [low, top]."""

    low = 0.0

    edges: Floats = SPAN
    """Panels in y that resolve the density by itself."""

    @abstractmethod
    def log_density(self, y: Floats) -> Floats:
        """The logarithm of y's density, up to a constant."""

    def nodes(self, pulls: int, failures: int) -> Nodes:
        return _nodes(self, 1 << pulls.bit_length(), 1 << failures.bit_length())

    def likelihood_edges(self, pulls: float, failures: float) -> Floats:
        """Panels in y no wider than two standard deviations of any such record's likelihood.

        In ln(−ln θ) a likelihood's curvature is at most its number of failures.
        """
        x = np.arange(-math.log(pulls) - 2, 4, 2 / math.sqrt(failures + 4))
        gap = -np.expm1(-np.exp(x)) - (1 - self.top)
        rise = np.exp(-np.exp(x)) - self.low
        inside = (gap > 0) & (rise > 0)
        return np.clip(np.log(gap[inside] / rise[inside]), SPAN[0], SPAN[-1])

    def weighted_points(self, edges: Floats) -> tuple[Floats, Floats]:
        """Values of y and the logarithms of their masses, with the mass beyond each end."""
        y, weight = (array.ravel() for array in panels(edges[:-1], edges[1:]))
        log_mass = self.log_density(y) + np.log(np.maximum(weight, 1e-300))
        at_end = self.log_density(SPAN[[0, -1]])
        with np.errstate(invalid="ignore", divide="ignore"):
            beyond = at_end - np.log(self.log_density(SPAN[[1, -2]]) - at_end)
        y = np.concatenate([[-np.inf], y, [np.inf]])
        log_mass = np.concatenate([beyond[:1], log_mass, beyond[1:]])
        return y[np.isfinite(log_mass)], log_mass[np.isfinite(log_mass)]


@lru_cache(maxsize=32)
def _nodes(reservoir: Continuous, pulls: int, failures: int) -> Nodes:
    # A steep tail narrows a posterior as β more failures would.
    steepness = float(reservoir.tail.beta) if reservoir.tail else 0
    edges = reservoir.likelihood_edges(pulls + steepness, failures + steepness)
    if reservoir.top < 1 and pulls > 2**40:  # So many pulls tell even the smallest gaps apart.
        edges = np.union1d(edges, np.arange(-25, 2, 1 / 8))
    y, log_mass = reservoir.weighted_points(np.union1d(reservoir.edges, edges))
    width = reservoir.top - reservoir.low
    gap, rise = width / (1 + np.exp(-y)), width / (1 + np.exp(y))
    return Nodes.of(log_mass, reservoir.low + rise, (1 - reservoir.top) + gap, gap)
