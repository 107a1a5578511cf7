"""ucb on a small pool, where a scan in vector instructions beats any cleverness."""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.compiled import compiled

MAX_ARMS = 512


@compiled
def ucb(rng: Generator, pools: Floats, horizon: int) -> Floats:
    """The failures of a few runs, which take turns so that the processor can overlap them."""
    runs, arms = pools.shape
    padded = -(-arms // 16) * 16
    wins, pulls = np.zeros((runs, padded)), np.zeros((runs, padded))
    means, bonuses = np.zeros((runs, padded)), np.zeros((runs, padded))
    chosen = np.zeros(runs, np.uint64)
    for t in range(1, horizon + 1):
        level = math.sqrt(2 * math.log(t))
        for run in range(runs):
            # Positive floats order as their bits do, and the lowest bits can carry the arm.
            best = np.int64(0)
            for arm in range(padded):
                bits = np.float64(means[run, arm] + level * bonuses[run, arm]).view(np.int64)
                best = max(best, (bits | (MAX_ARMS - 1)) - arm)
            chosen[run] = t - 1 if t <= arms else ~best & (MAX_ARMS - 1)
        for run in range(runs):
            arm = chosen[run]
            wins[run, arm] += rng.random() >= pools[run, arm]
            pulls[run, arm] += 1
            means[run, arm] = wins[run, arm] / pulls[run, arm]
            bonuses[run, arm] = 1 / math.sqrt(pulls[run, arm])
    return horizon - wins.sum(axis=1)
