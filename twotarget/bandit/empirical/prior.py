"""Learn the reservoir from the arms' records.

A hypothesis is a Beta(a, b) law and a top. The law's mass above the top is either cut off, or piled
on the top itself. Without a top, a policy would hunt for ever for a tail that a bounded reservoir
lacks. Without the pile, it would go on hunting where many arms share the best mean.

A record's likelihood is θ^s (1 − θ)^f, however its arm came to be stopped. One running sum of it
over the grid gives the likelihood of every top. The result is the mixture of all hypotheses, each
by its posterior, which is the law of the next arm.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.empirical.grid import MOST_POINTS, Grid, weigh, within_reach
from twotarget.bandit.empirical.tally import SharedRecord
from twotarget.compiled import inlined, vectorised
from twotarget.compiled.elementary import exp, log

# The prior on hypotheses (tuned). A Beta law's level is ln(a/b), and its shape is ln(ab/(a + b)).

LEVEL_DEVIATION = 3.0
SHAPE_MEAN, SHAPE_DEVIATION = 0.4, 1.3
"""Both are normal, and the level's mean is 0."""

NO_TOP, CUT, PILED = 0.15, 0.65, 0.2
LEAST_DEPTH, MEAN_EXTRA_DEPTH = 0.1, 3.0
"""A top's depth is −ln P(θ > top) under its Beta law. It is the least, plus an exponential."""

OUTLIER = 1e-13
"""The density in logit θ that is added to the result, so that 30 nats of evidence overrule it.

It is too small for the hope of such an arm to matter within 1e8 pulls.
"""

LAWS = 32
"""The Beta laws that are weighed at once. They lie evenly in a disc, as a sunflower's seeds do."""

RADIUS = 2.8
"""Of that disc, in standard deviations. It holds 98% of a normal posterior."""

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SEEDS = np.sqrt((np.arange(LAWS) + 0.5) / LAWS) * np.exp(1j * _GOLDEN_ANGLE * np.arange(LAWS))
_SEEDS = RADIUS * (_SEEDS - _SEEDS.mean())
ACROSS, UP = _SEEDS.real.copy(), _SEEDS.imag.copy()

NEGLIGIBLE = 1e-18
"""Of a likelihood, over its peak."""

TINY, HUGE = 1e-300, 1e300


@dataclass
class Window:
    """The laws that are worth weighing: the disc, stretched to follow the posterior.

    A seed at (x, y) has the level `level` + x·`width`, and the shape `middle` + x·`tilt` +
    y·`height`.
    """

    level: float = 0
    width: float = LEVEL_DEVIATION
    middle: float = SHAPE_MEAN
    tilt: float = 0
    height: float = SHAPE_DEVIATION


class Laws(NamedTuple):
    """By Beta law."""

    a: Floats
    b: Floats
    log_prior: Floats
    posterior: Floats
    running: Floats
    """Room for a sum or a maximum over the grid."""


class Hypotheses(NamedTuple):
    """By point of the grid, and then by Beta law."""

    mass: Floats
    tail: Floats
    head: Floats
    """The law's mass at the point, at or above it, and at or below it."""

    cut: Floats
    piled: Floats
    """The log posterior of the two hypotheses that have their top at the point."""

    owed: Floats
    """Evidence that is the same for every higher top, and has yet to be added to theirs."""


class Weighing(NamedTuple):
    window: Window
    laws: Laws
    hypotheses: Hypotheses

    @classmethod
    def of(cls, window: Window) -> Weighing:
        tables = np.zeros((len(Hypotheses._fields), MOST_POINTS, LAWS))
        return cls(window, Laws(*np.zeros((len(Laws._fields), LAWS))), Hypotheses(*tables))


def open_wide(window: Window) -> None:
    window.level, window.width = 0, LEVEL_DEVIATION
    window.middle, window.tilt, window.height = SHAPE_MEAN, 0, SHAPE_DEVIATION


def learn_prior(
    weighing: Weighing, grid: Grid, points: int, records: Sequence[SharedRecord]
) -> bool:
    """Set the grid's prior, and move the window. Gives whether that was already about right."""
    window, laws, hypotheses = weighing
    _choose_laws(window, laws)
    _tabulate(laws, hypotheses, grid, points)
    arms = lowest_top = 0
    for record in records:
        arms += record.arms
    _weigh_tops(laws, hypotheses, points, arms)
    for record in records:
        weigh(grid, points, 1.0 * record.successes, 1.0 * record.failures, False)
        first, last = _likely_points(grid.weights, points)
        lowest_top = max(lowest_top, first)
        _add_evidence(laws, hypotheses, grid.weights, first, lowest_top, last, 1.0 * record.arms)
    _settle(laws, hypotheses, points, lowest_top)
    _mix(laws, hypotheses, grid, points)
    return _follow(window, laws.posterior)


def _choose_laws(window: Window, laws: Laws) -> None:
    for law in range(LAWS):
        level = window.level + window.width * ACROSS[law]
        shape = window.middle + window.tilt * ACROSS[law] + window.height * UP[law]
        surprise = (level / LEVEL_DEVIATION) ** 2 + ((shape - SHAPE_MEAN) / SHAPE_DEVIATION) ** 2
        laws.log_prior[law] = -surprise / 2
        odds, size = math.exp(within_reach(level)), math.exp(within_reach(shape))
        laws.a[law], laws.b[law] = size * (1 + odds), size * (1 + 1 / odds)


@vectorised
def _tabulate(laws: Laws, hypotheses: Hypotheses, grid: Grid, points: int) -> None:
    """Each law's masses. In logit θ its density is θ^a (1 − θ)^b."""
    mass, running = hypotheses.mass, laws.running
    running[:] = -HUGE
    for point in range(points):
        success, failure = grid.log_success[point], grid.log_failure[point]
        width = grid.log_width[point]
        for law in range(LAWS):
            mass[point, law] = laws.a[law] * success + laws.b[law] * failure + width
            running[law] = max(running[law], mass[point, law])
    for point in range(points):
        for law in range(LAWS):
            mass[point, law] = exp(mass[point, law] - running[law])
    running[:] = 0
    for point in range(points):
        for law in range(LAWS):
            running[law] += mass[point, law]
            hypotheses.head[point, law] = running[law]
    for point in range(points - 1, -1, -1):
        for law in range(LAWS):
            mass[point, law] /= running[law]
            hypotheses.head[point, law] /= running[law]
    running[:] = 0
    for point in range(points - 1, -1, -1):
        for law in range(LAWS):
            running[law] += mass[point, law]
            hypotheses.tail[point, law] = running[law]


@vectorised
def _weigh_tops(laws: Laws, hypotheses: Hypotheses, points: int, arms: int) -> None:
    """Each hypothesis's prior, and the factor by which a cut scales up each arm's likelihood."""
    higher = laws.running
    higher[:] = 0
    for point in range(points - 1, -1, -1):
        no_top = NO_TOP * (point == points - 1)
        for law in range(LAWS):
            depth = -log(hypotheses.tail[point, law])
            here_or_higher = exp(min(LEAST_DEPTH - depth, 0.0) / MEAN_EXTRA_DEPTH)
            here, higher[law] = max(here_or_higher - higher[law], TINY), here_or_higher
            scaling = -arms * log(hypotheses.head[point, law])
            hypotheses.cut[point, law] = laws.log_prior[law] + log(CUT * here + no_top) + scaling
            hypotheses.piled[point, law] = laws.log_prior[law] + log(PILED * here)


@inlined
def _likely_points(likelihood: Floats, points: int) -> tuple[int, int]:
    first, last = 0, points - 1
    while likelihood[first] < NEGLIGIBLE:
        first += 1
    while likelihood[last] < NEGLIGIBLE:
        last -= 1
    return first, last


@vectorised
def _add_evidence(
    laws: Laws,
    hypotheses: Hypotheses,
    likelihood: Floats,
    first: int,
    lowest_top: int,
    last: int,
    arms: float,
) -> None:
    """Add one record's log likelihood, once for each arm that has it, to every possible top.

    `likelihood` is negligible before the point `first` and after the point `last`.
    """
    running = laws.running
    running[:] = 0
    for point in range(first, min(lowest_top, last + 1)):
        for law in range(LAWS):
            running[law] += hypotheses.mass[point, law] * likelihood[point]
    for point in range(lowest_top, last + 1):
        here = likelihood[point]
        for law in range(LAWS):
            piled = running[law] + hypotheses.tail[point, law] * here
            running[law] += hypotheses.mass[point, law] * here
            hypotheses.cut[point, law] += arms * log(running[law])
            hypotheses.piled[point, law] += arms * log(piled)
    for law in range(LAWS):
        hypotheses.owed[last, law] += arms * log(running[law])


@vectorised
def _settle(laws: Laws, hypotheses: Hypotheses, points: int, lowest_top: int) -> None:
    """Add the evidence that is owed, and rule out the tops that are surely below some arm."""
    owed = laws.running
    owed[:] = 0
    for point in range(points):
        ruled_out = HUGE * (point < lowest_top)
        for law in range(LAWS):
            hypotheses.cut[point, law] += owed[law] - ruled_out
            hypotheses.piled[point, law] += owed[law] - ruled_out
            owed[law] += hypotheses.owed[point, law]
            hypotheses.owed[point, law] = 0


@vectorised
def _mix(laws: Laws, hypotheses: Hypotheses, grid: Grid, points: int) -> None:
    """A point has its law's mass from each hypothesis with a higher top, and its own pile."""
    peak, everywhere = -HUGE, 0.0
    for point in range(points):
        for law in range(LAWS):
            peak = max(peak, max(hypotheses.cut[point, law], hypotheses.piled[point, law]))
    higher = laws.running
    higher[:] = laws.posterior[:] = 0
    for point in range(points - 1, -1, -1):
        here = 0.0
        for law in range(LAWS):
            cut = exp(hypotheses.cut[point, law] - peak)
            piled = exp(hypotheses.piled[point, law] - peak)
            higher[law] += cut / hypotheses.head[point, law]
            here += higher[law] * hypotheses.mass[point, law] + piled * hypotheses.tail[point, law]
            higher[law] += piled
            laws.posterior[law] += cut + piled
        grid.weights[point], everywhere = here, everywhere + here
    for point in range(points):
        outliers = OUTLIER * exp(grid.log_width[point])
        grid.log_prior[point] = log(grid.weights[point] / everywhere + outliers)


def _follow(window: Window, posterior: Floats) -> bool:
    """Give the window the posterior's mean and covariance, both found in the disc's own units."""
    total = x = y = xx = xy = yy = 0.0
    for law in range(LAWS):
        weight, across, up = posterior[law], ACROSS[law], UP[law]
        total, x, y = total + weight, x + weight * across, y + weight * up
        xx, xy, yy = xx + weight * across**2, xy + weight * across * up, yy + weight * up**2
    x, y = x / total, y / total
    moved = x * x + y * y
    # A posterior may fall between the seeds or beyond them. So the window never shrinks by more
    # than a factor of 3, and keeps its size while it has far to move.
    blur = (1 + moved) / 10
    width = math.sqrt(xx / total - x * x + blur)
    tilt = (xy / total - x * y) / width
    height = math.sqrt(yy / total - y * y + blur - tilt**2)

    window.level += window.width * x
    window.middle += window.tilt * x + window.height * y
    window.tilt = window.tilt * width + window.height * tilt
    window.width, window.height = window.width * width, window.height * height
    return moved < 1.5 and min(width, height) > 0.5
