"""Each arm's regret and information, for information-directed sampling with flat priors.

Both are integrals over x, the best arm's mean. With F for an arm's posterior distribution function
and f for its density, arm a is the best and has the mean x with density (f_a/F_a)·ΠF. Any other arm
then has the expected mean E[θ | θ < x].
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.compiled import inlined, vectorised
from twotarget.compiled.elementary import exp

NEGLIGIBLE = 1e-12
"""A chance, of an arm's being the best or of the best mean's being so low."""

FAR_TAIL = 30.0
"""A posterior is left out where its density is below its peak by a factor of e to this power."""

VECTOR = 16
"""Sums over cells are padded with zeros to a multiple of this, which makes them quicker (timed)."""


def cells_for(results: int) -> int:
    """Cells are even in arcsin √θ, where no posterior's standard deviation is below 1/(2√t)."""
    cells = 64
    while cells * cells < math.pi**2 * results:
        cells *= 2
    return cells


class Grid(NamedTuple):
    """By cell."""

    means: Floats
    log_success: Floats
    log_failure: Floats
    all_below: Floats
    """ΠF."""

    best_density: Floats
    """Room for one arm's (f/F)·ΠF."""

    @classmethod
    def of(cls, cells: int) -> Grid:
        return cls(*np.zeros((len(cls._fields), cells + VECTOR)))


class Posteriors(NamedTuple):
    """The first three are by arm and then by cell, and are set only from the arm's first cell."""

    below: Floats
    """F."""

    hazard: Floats
    """f/F."""

    mean_below: Floats
    """E[θ | θ < x]."""

    means: Floats
    firsts: Ints
    ends: Ints
    """By arm: its mean, and the range of cells that holds its mass."""

    @classmethod
    def of(cls, arms: int, cells: int) -> Posteriors:
        below, hazard, mean_below = np.zeros((3, arms, cells + VECTOR))
        return cls(below, hazard, mean_below, np.zeros(arms), *np.zeros((2, arms), np.int64))


class Kinds(NamedTuple):
    """Arms with equal records are of one kind, and share their work. Each field is by kind."""

    example: Ints
    arms: Ints
    """The first such arm, and how many there are."""

    regret: Floats
    information: Floats

    @classmethod
    def of(cls, most: int) -> Kinds:
        return cls(np.zeros(most, np.int64), np.zeros(most, np.int64), *np.zeros((2, most)))


def lay_out(grid: Grid, cells: int) -> None:
    for cell in range(cells):
        x = grid.means[cell] = math.sin(math.pi / 2 * (cell + 0.5) / cells) ** 2
        grid.log_success[cell], grid.log_failure[cell] = math.log(x), math.log1p(-x)


@vectorised
def tabulate(grid: Grid, cells: int, a: float, b: float, into: Posteriors, arm: int) -> None:
    """A cell's mass goes as x^a (1 − x)^b, with half of it below the cell's middle."""
    # At an angle d from its peak, the logarithm of that has fallen by at least (a + b)·d².
    middle, reach = math.asin(math.sqrt(a / (a + b))), math.sqrt(FAR_TAIL / (a + b))
    first = into.firsts[arm] = max(int((middle - reach) * cells * 2 / math.pi), 0)
    end = into.ends[arm] = min(int((middle + reach) * cells * 2 / math.pi) + 1, cells)
    log_success, log_failure = grid.log_success[first:], grid.log_failure[first:]
    below, hazard = into.below[arm, first:], into.hazard[arm, first:]
    means, mean_below = grid.means[first:], into.mean_below[arm, first:]

    # The running sums have a loop of their own, so that the other two can use vectors.
    peak, total, moment = a * math.log(a / (a + b)) + b * math.log(b / (a + b)), 0.0, 0.0
    for cell in range(end - first):
        hazard[cell] = exp(a * log_success[cell] + b * log_failure[cell] - peak)
    for cell in range(end - first):
        mass = hazard[cell]
        below[cell], mean_below[cell] = total + mass / 2, moment + mass / 2 * means[cell]
        total, moment = total + mass, moment + mass * means[cell]
    for cell in range(end - first):
        hazard[cell], mean_below[cell] = hazard[cell] / below[cell], mean_below[cell] / below[cell]
        below[cell] /= total
    into.means[arm] = moment / total
    into.mean_below[arm, end:cells] = moment / total


@vectorised
def score(grid: Grid, cells: int, posteriors: Posteriors, kinds: Kinds, count: int) -> None:
    """Work out the regret and information of the first so many kinds."""
    lowest = _multiply(posteriors, grid.all_below, cells)
    all_below, density = grid.all_below[lowest:], grid.best_density
    kinds.regret[:count] = kinds.information[:count] = 0
    for best_kind in range(count):
        best, chance = kinds.example[best_kind], 0.0
        hazard, width = posteriors.hazard[best, lowest:], posteriors.ends[best] - lowest
        for cell in range(width):
            density[cell] = hazard[cell] * all_below[cell]
            chance += density[cell]
        if chance < NEGLIGIBLE:
            continue
        padded = width + -width % VECTOR
        density[width:padded] = 0

        best_mean = _dot(density, grid.means[lowest:], padded) / chance
        kinds.information[best_kind] += chance * (best_mean - posteriors.means[best]) ** 2
        for kind in range(count):  # An arm of this kind, when another arm is the best.
            arm, others = kinds.example[kind], kinds.arms[best_kind] - (kind == best_kind)
            mean = _dot(density, posteriors.mean_below[arm, lowest:], padded) / chance
            kinds.regret[kind] += others * chance * (best_mean - mean)
            kinds.information[kind] += others * chance * (mean - posteriors.means[arm]) ** 2


@vectorised
def _multiply(posteriors: Posteriors, all_below: Floats, cells: int) -> int:
    """Fill in ΠF, and give the first cell at which it is not negligible."""
    lowest = 0
    for first in posteriors.firsts:
        lowest = max(lowest, first)
    all_below[lowest:cells] = 1.0
    for arm in range(len(posteriors.ends)):
        product, below = all_below[lowest:], posteriors.below[arm, lowest:]
        for cell in range(posteriors.ends[arm] - lowest):
            product[cell] *= below[cell]
        while lowest < cells - 1 and all_below[lowest] < NEGLIGIBLE:
            lowest += 1
    return lowest


@inlined
@vectorised
def _dot(one: Floats, other: Floats, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += one[place] * other[place]
    return total
