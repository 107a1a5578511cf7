"""Laws of θ, held on points that are close together only where it matters.

What matters is whether an arm is above or below the price, which is the index that it has to beat.
So the points are spaced as a sinh in logit θ: finely at the price, and further apart in proportion
to the distance from it. A posterior that slips between them is many deviations from the price.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.compiled import vectorised
from twotarget.compiled.elementary import exp

GROWTH = 0.25
"""The gap between points, over their distance from the price."""

COARSEST, FINEST = 0.25, 1e-6
"""The limits of the gap at the price."""

REACH = 27.0
"""In logit θ, either way. Rates within 2e-12 of 0 or 1 are not told apart."""

LANES = 8
"""The points are a multiple of this many, which fills the processor's vectors."""

MOST_POINTS = LANES * math.ceil(2 * math.asinh(REACH * GROWTH / FINEST) / GROWTH / LANES)


@dataclass
class Spacing:
    centre: float = 0
    gap: float = COARSEST
    """Where the points are closest, in logit θ, and how close."""


class Grid(NamedTuple):
    """By point."""

    rates: Floats
    log_success: Floats
    log_failure: Floats
    log_width: Floats
    """Of the stretch of logit θ that it stands for."""

    log_prior: Floats
    weights: Floats
    """Room for one arm's likelihood or posterior."""

    @classmethod
    def blank(cls) -> Grid:
        return cls(*np.zeros((len(cls._fields), MOST_POINTS)))


def logit(rate: float) -> float:
    return math.log(rate / (1 - rate))


def within_reach(place: float) -> float:
    return min(max(place, -REACH), REACH)


def space(spacing: Spacing, price: float, results: int) -> None:
    """At the price, the gap is the standard deviation of an arm that had all the results."""
    spacing.centre = within_reach(logit(price))
    deviation = 1 / math.sqrt(price * (1 - price) * (results + 1))
    spacing.gap = min(max(deviation, FINEST), COARSEST)


def serves(spacing: Spacing, price: float) -> bool:
    """Whether the gap at this price is within about three times the least."""
    return GROWTH * abs(logit(price) - spacing.centre) < 3 * spacing.gap


def lay_out(grid: Grid, spacing: Spacing) -> int:
    """Place the points, and give their number."""
    scale = spacing.gap / GROWTH
    low = math.asinh((-REACH - spacing.centre) / scale)
    high = math.asinh((REACH - spacing.centre) / scale)
    points = min(LANES * math.ceil((high - low) / GROWTH / LANES), MOST_POINTS)
    for point in range(points):
        place = low + (high - low) * (point + 0.5) / points
        odds = math.exp(spacing.centre + scale * math.sinh(place))
        grid.rates[point] = odds / (1 + odds)
        grid.log_success[point] = -math.log1p(1 / odds)
        grid.log_failure[point] = -math.log1p(odds)
        grid.log_width[point] = math.log(scale * math.cosh(place) * (high - low) / points)
    return points


@vectorised
def weigh(grid: Grid, points: int, successes: float, failures: float, with_prior: bool) -> None:
    """Set `weights` to θ^s (1 − θ)^f, times the prior if asked, and scaled to a peak of 1."""
    peak = -1e300
    for point in range(points):
        log_weight = successes * grid.log_success[point] + failures * grid.log_failure[point]
        grid.weights[point] = log_weight + with_prior * grid.log_prior[point]
        peak = max(peak, grid.weights[point])
    for point in range(points):
        grid.weights[point] = exp(grid.weights[point] - peak)
