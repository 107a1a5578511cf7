"""Any continuous scipy.stats distribution within [0, 1], with its tail found from its density."""

import math
import warnings
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
lazy from scipy import stats

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs.continuous import SPAN, Continuous, panels
from twotarget.bandit.roots import exp, rational
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError, unknown

_WINDOWS = ((9, 4, 3e-10), (14, 3, 1e-8), (22, 1, 1e-6), (32, 0, 1e-5), (3, 8, 1e-9))
"""Where to look for a power law: within 2^−octave of the end, with a polynomial of this degree, and
the misfit that rounding explains. The last is for densities that scipy computes by cancellation."""


@dataclass(frozen=True)
class PowerLaw:
    """At a distance d < `reach` from an end of the support, the density is e^P(d)·d^(power − 1).

    It stands in for the density where the end plus d is no longer a float.
    """

    power: float
    polynomial: np.polynomial.Polynomial
    reach: float

    def log_density(self, distance: Floats) -> Floats:
        return self.polynomial(distance) + (self.power - 1) * np.log(distance)


class Scipy(Continuous):
    """A frozen scipy distribution."""

    def __init__(self, name: str, shapes: list[float], options: dict[str, float]) -> None:
        self.distribution = _frozen(name, shapes, options)
        # A scale such as 2/π leaves an end of the support a rounding error away from 0 or 1.
        self.low, self.top = (round(float(end), 14) + 0.0 for end in self.distribution.support())
        if math.isnan(self.low):
            raise InputError(f"scipy's {name} does not take these parameter values")
        if not 0 <= self.low < self.top <= 1:
            raise InputError(
                f"scipy's {name} has support [{self.low:g}, {self.top:g}], not within [0, 1]; "
                "set loc and scale, or use a truncated distribution"
            )
        self.key = f"scipy({name},{shapes},{sorted(options.items())})"
        self._upper = self._power_law(self.top, -1)
        self._lower = self._power_law(self.low, +1)
        if self.top == 1 and self._upper:
            self.tail = _tail(self._upper)
        self.edges = self._adapted_edges()
        mass = np.exp(self.weighted_points(self.edges)[1]).sum()
        if not abs(mass - 1) < 1e-8:
            raise InputError(f"the density of scipy's {name} integrates to {mass:.9g}, not to 1")

    def log_density(self, y: Floats) -> Floats:
        width = self.top - self.low
        gap, rise = width / (1 + np.exp(-y)), width / (1 + np.exp(y))
        log_pdf = self._log_pdf(np.where(y < 0, self.top - gap, self.low + rise))
        for law, distance in ((self._upper, gap), (self._lower, rise)):
            if law:
                log_pdf = np.where(distance < law.reach, law.log_density(distance), log_pdf)
        return log_pdf + np.log(gap * rise / width)

    def _log_pdf(self, means: Floats) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            log_pdf = self.distribution.logpdf(means)
        return np.where(np.isfinite(log_pdf), log_pdf, -np.inf)

    def _power_law(self, end: float, inward: int) -> PowerLaw | None:
        """The law of the first window in which one holds, or None."""
        for octave, degree, tolerance in _WINDOWS:
            scale = (self.top - self.low) * 2.0**-octave
            means = end + inward * scale * np.geomspace(2.0**-9, 1, 64)
            distance, log_pdf = np.abs(means - end), self._log_pdf(means)
            if not (np.isfinite(log_pdf).all() and distance.all()):
                continue
            terms = np.column_stack([np.log(distance), np.vander(distance / scale, degree + 1)])
            fit = np.linalg.lstsq(terms, log_pdf)[0]
            if np.abs(terms @ fit - log_pdf).max() < tolerance and fit[0] > -1:
                power = float(Fraction(fit[0] + 1).limit_denominator(1000))
                power = power if abs(power - fit[0] - 1) < 1e-7 else fit[0] + 1
                rest = log_pdf - (power - 1) * np.log(distance)
                polynomial = np.polynomial.Polynomial.fit(distance, rest, degree)
                return PowerLaw(power, polynomial, scale / 64)
        return None

    def _adapted_edges(self) -> Floats:
        """Start from quantiles, which find narrow peaks, and halve panels that hold a kink."""
        with warnings.catch_warnings(action="ignore"):
            means = self.distribution.ppf(1 / (1 + np.exp(np.arange(-30.0, 31, 3))))
            quantiles = np.log((self.top - means) / (means - self.low))
        edges = np.union1d(SPAN, quantiles[np.abs(quantiles) < SPAN[-1]])

        def mass(left: Floats, right: Floats) -> Floats:
            y, weight = panels(left, right)
            return (np.exp(self.log_density(y)) * weight).sum(axis=1)

        left, right = edges[:-1], edges[1:]
        tolerance = 1e-11 * mass(left, right) + 1e-30
        for _ in range(40):
            # Cutting off centre keeps a kink from hiding at the same place in both rules.
            cut = 0.55 * left + 0.45 * right
            rough = np.abs(mass(left, cut) + mass(cut, right) - mass(left, right)) > tolerance
            if not 0 < rough.sum() < 200:  # Roughness everywhere is rounding noise.
                break
            edges = np.union1d(edges, cut[rough])
            left, right = np.append(left[rough], cut[rough]), np.append(cut[rough], right[rough])
            tolerance = np.tile(tolerance[rough], 2)
        return edges


def _frozen(name: str, shapes: list[float], options: dict[str, float]) -> Any:
    families = {key: x for key, x in vars(stats).items() if isinstance(x, stats.rv_continuous)}
    if name not in families:
        raise InputError(unknown("continuous distribution", name, families).split("; choose")[0])
    try:
        with warnings.catch_warnings(action="ignore"):
            return families[name](*shapes, **options)
    except TypeError:
        expected = ", ".join(filter(None, [families[name].shapes, "loc, scale"]))
        raise InputError(f"scipy's {name} takes the parameters {expected}") from None


def _tail(law: PowerLaw) -> Tail:
    log_alpha = float(law.polynomial(0)) - math.log(law.power)
    alpha = exp(log_alpha)
    # Where α is a simple fraction, the last digits of the fit must not move a floor.
    simple = alpha.limit_denominator(1000)
    return Tail(simple if abs(simple / alpha - 1) < 1e-9 else alpha, rational(law.power))
