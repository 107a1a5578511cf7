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
BATCH = 2**17
"""Arms drawn at a time, which keeps the work within the processor's cache."""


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
        self._table = np.repeat(np.arange(len(ends), dtype=np.uint16), np.diff(ends, prepend=0))
        self._table[ends[ends > self._cumulative] - 1] = 0

    def reject(self, rng: Generator, left: Floats) -> Rejects:
        """Try arms until the next will pass, or the last has ended at or after pull `left`."""
        waiting = np.floor(rng.standard_exponential(len(left)) / self._rate)
        arms, pulls, last_life = np.zeros((3, len(left)))
        runs = np.flatnonzero(waiting)
        while len(runs):
            room = left[runs] - pulls[runs]
            counts = np.minimum(np.minimum(waiting[runs] - arms[runs], room), BATCH).astype(np.intp)
            cuts = np.flatnonzero(np.diff(np.cumsum(counts) // BATCH)) + 1
            for part in map(slice, [0, *cuts], [*cuts, None]):
                batch = self._batch(rng, counts[part], room[part])
                arms[runs[part]] += batch.arms
                pulls[runs[part]] += batch.pulls
                last_life[runs[part]] = batch.last_life
            runs = runs[(arms[runs] < waiting[runs]) & (pulls[runs] < left[runs])]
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

    def _batch(self, rng: Generator, counts: Ints, room: Floats) -> Rejects:
        starts = np.cumsum(counts) - counts
        lives = self._lives(rng, int(counts.sum()))
        pulls = np.add.reduceat(lives, starts, dtype=np.int64)
        arms, last_life = counts.copy(), np.zeros(len(counts))
        late = np.flatnonzero(pulls >= room)
        if len(late):
            clock = np.cumsum(lives, dtype=np.int64)
            began = clock[starts[late]] - lives[starts[late]]
            last = np.searchsorted(clock, began + room[late].astype(np.int64))
            arms[late], pulls[late] = last - starts[late] + 1, clock[last] - began
            last_life[late] = lives[last]
        return Rejects(arms.astype(float), pulls.astype(float), last_life)

    def _lives(self, rng: Generator, size: int) -> Ints:
        buckets = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size]
        lives = self._table.take(buckets, mode="wrap")
        unsure = np.flatnonzero(lives == 0)
        within = buckets[unsure] + rng.random(len(unsure))
        lives[unsure] = np.searchsorted(self._cumulative, within, side="right").clip(
            max=self.length
        )
        return lives


def screen(reservoir: Reservoir, fatal: int, deadline: int) -> Screen:
    """The screen for a first test. It may stop short of the deadline, to keep its table small."""
    return _screen(reservoir, fatal, min(deadline, 4096 * fatal, BUCKETS - 1))


_screen = lru_cache(maxsize=64)(Screen)
