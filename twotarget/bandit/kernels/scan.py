"""ucb and ucb-f on a small pool, where a scan in vector instructions beats any cleverness."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.compiled import compiled

ARM_BITS = 2**11 - 1


def play(rng: Generator, pools: Floats, arrivals: Ints, horizon: int, rule: str) -> Floats:
    """The failures of a few runs, which take turns so that the processor can overlap them."""
    width = max(32, 1 << (len(arrivals) - 1).bit_length())
    return _kernel(width, rule == "ucb-f")(rng, pools, arrivals, horizon)


@cache
def _kernel(width: int, variance: bool) -> Callable[[Generator, Floats, Ints, int], Floats]:
    """Both arguments are constants to the compiler, which then unrolls the scan."""

    def scan(rng: Generator, pools: Floats, arrivals: Ints, horizon: int) -> Floats:
        runs, arms = pools.shape
        shape = (runs, width)
        wins, pulls = np.zeros(shape), np.zeros(shape)
        # An index is mean + √level·spread + level·offset.
        mean, spread, offset = np.zeros(shape), np.zeros(shape), np.zeros(shape)
        chosen, arrived = np.zeros(runs, np.uint64), 0
        for t in range(1, horizon + 1):
            level = 2 * math.log(10 * math.log(t)) if variance else 2 * math.log(t)
            root = math.sqrt(level)
            if arrived < arms and arrivals[arrived] == t:
                chosen[:] = arrived
                arrived += 1
            else:
                for run in range(runs):
                    # Positive floats order as their bits do, and the lowest bits can carry the arm.
                    best = np.int64(0)
                    for arm in range(width):
                        index = mean[run, arm] + root * spread[run, arm]
                        if variance:
                            index += level * offset[run, arm]
                        best = max(best, (np.float64(index).view(np.int64) | ARM_BITS) - arm)
                    chosen[run] = ~best & ARM_BITS
            for run in range(runs):
                pulled = run, chosen[run]
                wins[pulled] += rng.random() >= pools[pulled]
                pulls[pulled] = s = pulls[pulled] + 1
                mean[pulled] = x = wins[pulled] / s
                spread[pulled] = math.sqrt((2 * x * (1 - x) if variance else 1) / s)
                if variance:
                    offset[pulled] = 3 / s
        return horizon - wins.sum(axis=1)

    # numba links cached machine code by name, so variants that shared one could be mixed up.
    scan.__qualname__ = f"scan_{width}_{variance}"
    return compiled(scan)
