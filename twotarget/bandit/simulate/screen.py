"""Skip the arms that fail their first test, which are nearly all of them.

Such an arm's mean is never needed. Its life is drawn from the marginal law, by one look-up in a
table, and a mean is drawn only for an arm that gets through.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs import Reservoir

BUCKETS = 2**16
BATCH = 2**16
"""Arms drawn at a time, so that they fit the processor's cache and their pulls fit 32 bits."""


class Rejects(NamedTuple):
    """For each run, the arms that it dropped in a row."""

    arms: Floats
    pulls: Floats
    last_life: Floats
    """The pulls of the last arm, for the runs whose time it used up."""


class Screen:
    """A test that drops an arm whose `fatal`-th failure comes within its first `length` pulls."""

    def __init__(self, reservoir: Reservoir, fatal: int, length: int) -> None:
        self.reservoir, self.fatal, self.length = reservoir, fatal, length
        records = np.arange(min(fatal, length + 1))
        self._passing = np.cumsum(reservoir.count_law(np.full_like(records, length), records)[0])
        self.pass_chance = float(self._passing[-1])
        self._rate = math.inf
        if length >= fatal:
            lives = np.arange(fatal, length + 1)
            law = reservoir.count_law(lives, np.full_like(lives, fatal))[0] * fatal / lives
            if law.sum() > 1e-100:
                self._rate = max(math.log1p(self.pass_chance / law.sum()), 1e-200)
                self._tabulate(np.cumsum(np.append(np.zeros(fatal), law)))

    def _tabulate(self, cumulative: Floats) -> None:
        """A bucket of the unit interval holds its life, or 0 if it straddles more than one."""
        self._cumulative = cumulative / cumulative[-1] * BUCKETS
        ends = np.ceil(self._cumulative).astype(int)
        self._table = np.repeat(np.arange(len(ends), dtype=np.uint32), np.diff(ends, prepend=0))
        self._table[ends[ends > self._cumulative] - 1] = 0

    def reject(self, rng: Generator, left: Floats) -> Rejects:
        """Try arms until the next will pass, or the last has ended at or after pull `left`."""
        waiting = np.floor(rng.standard_exponential(len(left)) / self._rate)
        counts = np.minimum(np.minimum(waiting, left), BATCH).astype(np.intp)
        arms, pulls, last_life = rejects = self._batches(rng, counts, left)
        runs = np.flatnonzero(counts == BATCH)
        while len(runs := runs[(arms[runs] < waiting[runs]) & (pulls[runs] < left[runs])]):
            counts = np.minimum(waiting[runs] - arms[runs], BATCH).astype(np.intp)
            rejects[:, runs] += self._batches(rng, counts, left[runs] - pulls[runs])
        return Rejects(arms, pulls, last_life)

    def survivors(self, rng: Generator, size: int) -> tuple[Floats, Floats]:
        """Arms that passed: each one's chance of failure, and its failures in `length` pulls."""
        if len(self._passing) == 1 or not size:
            return self.reservoir.draw(rng, size, self.length), np.zeros(size)
        failures = np.searchsorted(self._passing, rng.random(size) * self.pass_chance, "right")
        chance = np.empty(size)
        for f, arms in zip(*np.unique(failures, return_counts=True), strict=True):
            chance[failures == f] = self.reservoir.draw(rng, arms, self.length - f, f)
        return chance, failures.astype(float)

    def _batches(self, rng: Generator, counts: Ints, room: Floats) -> Floats:
        """So many arms for each run, or fewer if they use up its room. Rows are as in `Rejects`."""
        ends = np.cumsum(counts)
        if not len(ends) or not ends[-1]:
            return np.zeros((3, len(counts)))
        if ends[-1] > BATCH and len(counts) > 1:
            halves = slice(half := len(counts) // 2), slice(half, None)
            return np.hstack([self._batches(rng, counts[part], room[part]) for part in halves])
        clock = self._lives(rng, int(ends[-1]) + 1)
        np.cumsum(clock, dtype=clock.dtype, out=clock)
        rejects = np.zeros((3, len(counts)))
        began = clock[ends - counts]
        rejects[0], rejects[1] = counts, clock[ends] - began
        if len(late := np.flatnonzero(rejects[1] >= room)):
            last = np.searchsorted(clock, began[late] + room[late].astype(clock.dtype))
            unused = ends[late] - last
            rejects[:, late] = (
                counts[late] - unused,
                clock[last] - began[late],
                clock[last] - clock[last - 1],
            )
        return rejects

    def _lives(self, rng: Generator, size: int) -> Ints:
        buckets = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size]
        lives = self._table.take(buckets, mode="wrap")
        unsure = np.flatnonzero(lives == 0)
        within = buckets[unsure] + rng.random(len(unsure))
        lives[unsure] = np.searchsorted(self._cumulative[:-1], within, side="right")
        return lives


def screen(reservoir: Reservoir, fatal: int, deadline: int) -> Screen:
    """The screen for a first test. It may stop short of the deadline, to keep its table small."""
    return _screen(reservoir, fatal, min(deadline, 4096 * fatal, BUCKETS - 1))


_screen = lru_cache(maxsize=64)(Screen)
