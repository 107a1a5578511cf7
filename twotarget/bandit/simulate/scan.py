"""An index with exact terms on a small pool, where a scan in vector form beats any cleverness."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.pools import Formula
from twotarget.bandit.simulate.ledger import KNOWN, PULLS, WINS, reveal, terms_of, write

MAX_ARMS = 1024
ARM_BITS = 2**11 - 1
LANES = 32


def blocks(arms: int) -> tuple[int, ...]:
    """A tuple's length is a constant to the compiler, which then unrolls the scan."""
    return (0,) * (1 << ((arms - 1) // LANES).bit_length())


def play(
    formula: Formula,
    level_at: Callable[..., float],
    rng: Generator,
    pools: Floats,
    times: Ints,
    totals: Floats,
    constants: Any,
    arrivals: Ints,
    batch: int,
    blocks: tuple[int, ...],
) -> None:
    """A few runs, which take turns so that the processor can overlap them."""
    (runs, arms), width = pools.shape, LANES * len(blocks)
    ledger = np.zeros((4, runs * width))  # Run after run, as are the terms.
    mean, spread, offset = np.zeros((runs, width)), np.zeros((runs, width)), np.zeros((runs, width))
    has_offset = formula(1.0, 2.0, 1.0, constants)[2] != 0
    chosen, waiting = np.zeros(runs, np.uint64), np.empty((runs * arms, 2), np.uint64)
    arrived = written = count = 0
    for t in range(1, times[-2] + 1):
        level = level_at(t, constants)
        root = math.sqrt(level)
        arriving = arrived < arms and arrivals[arrived] == t
        for run in range(runs):
            if arriving:
                chosen[run] = arrived
                continue
            # Positive floats order as their bits do, and the lowest bits can carry the arm.
            best = np.int64(0)
            for arm in range(width):
                index = mean[run, arm] + root * spread[run, arm]
                if has_offset:
                    index += level * offset[run, arm]
                best = max(best, (np.float64(index).view(np.int64) | ARM_BITS) - arm)
            chosen[run] = ~best & ARM_BITS
        arrived += arriving

        for run in range(runs):
            pulled, column = (run, chosen[run]), np.uint64(run * width) + chosen[run]
            if batch > 1 and ledger[KNOWN, column] == ledger[PULLS, column]:
                waiting[count, 0], waiting[count, 1], count = run, chosen[run], count + 1
            ledger[WINS, column] += rng.random() >= pools[pulled]
            ledger[PULLS, column] += 1
            if batch > 1:
                terms = terms_of(formula, ledger, column, level, constants)
            else:
                terms = formula(ledger[WINS, column], ledger[PULLS, column], level, constants)
            mean[pulled], spread[pulled], offset[pulled] = terms

        if batch > 1 and t % batch == 0:
            for i in range(count):
                late = waiting[i, 0], waiting[i, 1]
                place = int(late[0]) * width + int(late[1])
                reveal(ledger, place)
                terms = terms_of(formula, ledger, place, level, constants)
                mean[late], spread[late], offset[late] = terms
            count = 0
        if t == times[written]:
            for run in range(runs):
                write(totals[run, written], pools[run], ledger[:, run * width :])
            written += 1
