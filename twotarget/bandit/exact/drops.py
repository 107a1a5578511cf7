"""Roughly when an arm of a known mean is dropped.

The law of its failures is carried from one look to the next. It is exact while it is narrow. As it
widens, neighbouring counts are merged into cells, and binomial steps become normal ones.
"""

import math

import numpy as np

from twotarget.arrays import Floats
from twotarget.compiled import compiled, inlined

CELLS_PER_DEVIATION = 10
REACH = 8
"""How many standard deviations of a step are followed."""

NEGLIGIBLE = 1e-22
"""A chance so small that no horizon holds enough arms to meet it."""


@compiled
def drops(log_mean: float, times: Floats, fatal: Floats, margins: Floats) -> Floats:
    """The chance of being dropped at each look, and then that of being kept."""
    mean, failure = math.exp(log_mean), -math.expm1(log_mean)
    noise = math.sqrt(mean * failure)
    ends = np.zeros(len(times) + 1)
    # alive[i] is the chance of being in play with about least + i·width failures.
    alive: Floats = np.ones(1)
    least, width, now = 0.0, 1.0, 0.0
    for look, time in enumerate(times):
        while 2 * width * CELLS_PER_DEVIATION < noise * math.sqrt(time):
            alive, least, width = _merged(alive), least + width / 2, 2 * width
        if width == 1:
            fewest, step = _binomial(time - now, mean, failure)
        else:
            fewest, step = _normal((time - now) * failure, noise * math.sqrt(time - now), width)
        alive, least, now = _convolved(alive, step), least + fewest, time

        cells_that_pass = (fatal[look] - 0.5 - margins[look] * noise - least) / width + 0.5
        for i in range(len(alive)):
            passes = min(max(cells_that_pass - i, 0.0), 1.0)
            ends[look] += alive[i] * (1 - passes)
            alive[i] *= passes
        likely = np.flatnonzero(alive > NEGLIGIBLE)
        if not len(likely):
            return ends
        alive, least = alive[likely[0] : likely[-1] + 1], least + likely[0] * width
    ends[-1] = alive.sum()
    return ends


@inlined
def _binomial(pulls: float, mean: float, failure: float) -> tuple[float, Floats]:
    """The fewest failures worth following, and the chances from there up."""
    rarer = min(mean, failure)
    most = min(pulls, np.ceil(pulls * rarer + REACH * (math.sqrt(pulls * rarer) + 1)))
    chances = np.ones(int(most) + 1)
    for k in range(int(most)):
        chances[k + 1] = chances[k] * (pulls - k) / (k + 1) * rarer / (1 - rarer)
    chances /= chances.sum()
    return (0.0, chances) if failure < mean else (pulls - most, chances[::-1].copy())


@inlined
def _normal(centre: float, deviation: float, width: float) -> tuple[float, Floats]:
    cells = int(REACH * deviation / width)
    chances = np.ones(2 * cells + 1)
    for k in range(1, cells + 1):
        chances[cells - k] = chances[cells + k] = math.exp(-((k * width / deviation) ** 2) / 2)
    return centre - cells * width, chances / chances.sum()


@inlined
def _convolved(a: Floats, b: Floats) -> Floats:
    total = np.zeros(len(a) + len(b) - 1)
    for shift in range(len(b)):
        part, factor = total[shift:], b[shift]
        for i in range(len(a)):
            part[i] += factor * a[i]
    return total


@inlined
def _merged(cells: Floats) -> Floats:
    pairs = np.zeros((len(cells) + 1) // 2)
    for i in range(len(cells)):
        pairs[i // 2] += cells[i]
    return pairs
