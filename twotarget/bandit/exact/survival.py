"""The share of orders of successes and failures that a schedule lets through."""

import math

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.compiled import compiled_in_place


def surviving_share(failures: Ints, deadlines: Ints, least_slopes: Floats) -> tuple[Floats, Floats]:
    """For each pull t, the share of orders one failure short of fatal at t − 1 that are alive.

    With w(t, f) that share for f failures in t pulls, the last pull is a failure in f/t of the
    orders, so w(t, f) = w(t−1, f−1)·f/t + w(t−1, f)·(1 − f/t). Also gives w at the last pull.
    """
    share = np.zeros(deadlines[-1] + 1)
    rows, counts = np.zeros((2, failures[-1] + 1)), np.arange(failures[-1] + 1.0)
    rows[:, 0] = 1
    _fill(share, failures, deadlines, least_slopes, counts, *rows)
    return share, rows[deadlines[-1] % 2, :-1]


@compiled_in_place
def _fill(
    share: Floats,
    failures: Ints,
    deadlines: Ints,
    least_slopes: Floats,
    counts: Floats,
    before: Floats,
    after: Floats,
) -> None:
    """`before` and `after` take turns to hold w(t, ·)."""
    test = 0
    for t in range(1, len(share)):
        if t > deadlines[test]:
            test += 1
        share[t] = before[failures[test] - 1]
        # An order that will be dropped follows the line to that point, to nine standard deviations.
        slope = least_slopes[test]
        low = max(1, int(slope * t - 9 * math.sqrt(slope * (1 - slope) * t) - 30))
        high = min(failures[test], t + 1)
        new, same, fewer, f = after[low:high], before[low:], before[low - 1 :], counts[low:]
        step = 1 / t
        for i in range(len(new)):
            new[i] = same[i] + (fewer[i] - same[i]) * (f[i] * step)
        before, after = after, before
