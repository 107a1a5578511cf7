"""Each item's posterior under a learnt prior: its mean, an interval, and its chance of being best.

The policy's grid is fine only near the index to beat. A report must be right for every item, so
here each has points of its own as well, around its likelihood.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.empirical.model import Model

DEVIATIONS = np.linspace(-6, 6, 49)
"""An item's own points, from the peak of its likelihood."""

TAIL = 0.025
"""Of the posterior, on either side of an interval."""

LEADERS = 4
"""The best item's mean is integrated over the points of so many, which are surest to be high."""

HOPELESS = 1e-9
"""An item's chance of being the best is 0 if it is below about this."""

AT_ONCE = 2000
"""Records. Their arrays then fit in the processor's cache."""


class Prior(NamedTuple):
    """Its log density in logit θ is linear between these places."""

    places: Floats
    log_density: Floats

    @classmethod
    def of(cls, model: Model) -> Prior:
        grid, points = model.grid, model.status.points
        places, log_density = grid.log_success - grid.log_failure, grid.log_prior - grid.log_width
        return cls(places[:points], log_density[:points])


class Estimates(NamedTuple):
    estimate: Floats
    low: Floats
    high: Floats
    chance_best: Floats


class Posteriors(NamedTuple):
    """A row for each record."""

    places: Floats
    """In logit θ, rising."""

    below: Floats
    """The distribution function at each."""

    means: Floats

    @classmethod
    def of(cls, prior: Prior, successes: Floats, failures: Floats) -> Posteriors:
        s, f = successes[:, None], failures[:, None]
        peak, deviation = np.log((s + 0.5) / (f + 0.5)), np.sqrt(1 / (s + 0.5) + 1 / (f + 0.5))
        own = (peak + deviation * DEVIATIONS).clip(*prior.places[[0, -1]])
        places = np.sort(np.hstack([own, np.tile(prior.places, (len(s), 1))]))
        odds = np.exp(places)
        log_density = np.interp(places, *prior) + s * places - (s + f) * np.log1p(odds)
        density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
        below = _integral(density, places)
        means = _integral(density * odds / (1 + odds), places)[:, -1] / below[:, -1]
        return cls(places, below / below[:, -1:], means)

    def quantiles(self, *shares: float) -> Floats:
        """In logit θ, by share and then by record. On that scale the shares are nearly linear."""
        return _interpolated(_logit(np.array(shares)), _logit(self.below), self.places).T

    def log_below(self, places: Floats) -> Floats:
        return np.log(_interpolated(places, self.places, self.below).clip(min=1e-300))


def estimates(prior: Prior, successes: Floats, failures: Floats, rivals: Floats) -> Estimates:
    """By record. `rivals` are how many items have each, among those that may be the best."""
    parts = [
        (part.means, *part.quantiles(TAIL, 1 - TAIL, 1 - HOPELESS))
        for _, part in _in_parts(prior, successes, failures)
    ]
    means, low, high, highest = map(np.concatenate, zip(*parts, strict=True))
    leaders = np.argsort(np.where(rivals > 0, -low, np.inf))[:LEADERS]
    leading = Posteriors.of(prior, successes[leaders], failures[leaders])
    places = np.unique(leading.places)
    hopeful = (rivals > 0) & (highest >= leading.quantiles(HOPELESS)[0, 0])

    chances = np.zeros(len(means))
    chances[hopeful] = _chances_best(
        prior, successes[hopeful], failures[hopeful], rivals[hopeful], places
    )
    # A rare result that has never been seen may be impossible, as with Jeffreys' interval.
    low = np.where((successes == 0) & (means < 0.5), 0, 1 / (1 + np.exp(-low)))
    high = np.where((failures == 0) & (means > 0.5), 1, 1 / (1 + np.exp(-high)))
    return Estimates(means, low, high, chances)


def _chances_best(
    prior: Prior, successes: Floats, failures: Floats, rivals: Floats, places: Floats
) -> Floats:
    """The best mean has the distribution function ΠF.

    Its chance of lying between two places is shared among the items by their rise in ln F there.
    """
    parts = _in_parts(prior, successes, failures)
    logs = [np.einsum("i,ij->j", rivals[rows], part.log_below(places)) for rows, part in parts]
    log_all = np.sum(logs, axis=0)
    rise = np.diff(log_all)
    for_each_nat = np.diff(np.exp(log_all)) / np.where(rise > 0, rise, 1)
    parts = _in_parts(prior, successes, failures)
    rises = (np.diff(part.log_below(places)) for _, part in parts)
    chances = np.concatenate([np.einsum("ij,j->i", x, for_each_nat) for x in rises]).clip(min=0)
    return chances / (chances * rivals).sum()


def _in_parts(
    prior: Prior, successes: Floats, failures: Floats
) -> Iterator[tuple[slice, Posteriors]]:
    for start in range(0, len(successes), AT_ONCE):
        rows = slice(start, start + AT_ONCE)
        yield rows, Posteriors.of(prior, successes[rows], failures[rows])


def _logit(shares: Floats) -> Floats:
    shares = shares.clip(1e-15, 1 - 1e-15)
    return np.log(shares / (1 - shares))


def _integral(values: Floats, places: Floats) -> Floats:
    """Along each row, from its first place, by the trapezoid rule."""
    areas = (values[:, 1:] + values[:, :-1]) / 2 * np.diff(places)
    return np.cumulative_sum(areas, axis=1, include_initial=True)


def _interpolated(wanted: Floats, x: Floats, y: Floats) -> Floats:
    """`np.interp` for each row of x and y."""
    return np.array([np.interp(wanted, *row) for row in zip(x, y, strict=True)])
