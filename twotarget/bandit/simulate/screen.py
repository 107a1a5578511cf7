"""Skip the arms that fail an early test, which are nearly all of them.

Such an arm's mean is never needed. Its life is drawn from the law that the exact engine gives, and
its regret is the expectation given its record. A mean is drawn only for an arm that gets through.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.exact import lifetime
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule

BUCKETS = 2**14
BATCH = 2**16
"""Arms drawn at a time, so that they fit the processor's cache."""

MANY = 2048
"""More arms than this are counted by their lives, in one multinomial draw.

A tenth as many are too, if they are sure to fit.
"""


class Rejects(NamedTuple):
    """For each run, the arms that it dropped in a row."""

    arms: Floats
    pulls: Floats
    failures: Floats
    regret: Floats


class Screen:
    """The tests that an arm meets in its first `length` pulls."""

    def __init__(self, tests: Schedule, reservoir: Reservoir) -> None:
        self.length = int(tests.deadlines.max(initial=0))
        passing = lifetime.survivors(tests, reservoir)
        self._records = np.flatnonzero(passing >= 1e-13 * passing.max())
        self._passing = np.cumsum(passing[self._records])
        self._posterior = reservoir.posterior(self.length - self._records, self._records)

        dropped, lost = lifetime.drops(tests, reservoir)
        self._rate = math.inf
        if (rejected := dropped.sum()) > 1e-100:
            self._rate = max(math.log1p(self._passing[-1] / rejected), 1e-200)
            # These are all indexed by an arm's life.
            lives = np.arange(len(dropped))
            self._law = dropped / rejected
            self._failures = tests.failures[np.searchsorted(tests.deadlines, lives)]
            self._regrets = lives * (lost / np.maximum(dropped, 1e-300))
            self._mean_life = float((lives * self._law).sum())
            self._tabulate()

    def _tabulate(self) -> None:
        """A bucket of the unit interval holds its life, or 0 if it straddles more than one."""
        cumulative = np.cumsum(self._law)
        self._cumulative = cumulative / cumulative[-1] * BUCKETS
        ends = np.ceil(self._cumulative).astype(int)
        self._table = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        self._table[ends[ends > self._cumulative] - 1] = 0

    def survivors(self, rng: Generator, size: int) -> tuple[Floats, Floats]:
        """Arms that passed: each one's chance of failure, and its failures in `length` pulls."""
        records = np.searchsorted(self._passing[:-1], rng.random(size) * self._passing[-1], "right")
        return self._posterior(rng, records), self._records[records].astype(float)

    def reject(self, rng: Generator, room: Floats) -> Rejects:
        """Try arms until the next will pass, or the last has ended at or after pull `room`."""
        waiting = np.floor(rng.standard_exponential(len(room)) / self._rate)
        totals = np.zeros((len(Rejects._fields), len(room)))
        rejects = Rejects(*totals)
        while len(runs := np.flatnonzero((rejects.arms < waiting) & (rejects.pulls < room))):
            left = (room - rejects.pulls)[runs]
            # Overrunning the room wastes a few single arms, but makes many costly to sort out.
            fit = left / self._mean_life
            most = np.where(fit > 2 * MANY, 0.8 * fit, np.minimum(1.2 * fit + 8, MANY))
            counts = np.minimum((waiting - rejects.arms)[runs], most).astype(np.intp)
            bulk = counts > np.where(4 * counts < fit, MANY // 10, MANY)
            for part, draw in ((~bulk, self._singly), (bulk, self._by_counts)):
                if part.any():
                    totals[:, runs[part]] += draw(rng, counts[part], left[part])
        return rejects

    def _singly(self, rng: Generator, counts: Ints, room: Floats) -> Floats:
        """So many arms for each run, or fewer if they use up its room. Rows are as in `Rejects`."""
        ends = np.cumsum(counts)
        if ends[-1] > BATCH + MANY:
            cuts = np.searchsorted(ends, np.arange(BATCH, ends[-1] - MANY, BATCH))
            parts = zip(np.split(counts, cuts), np.split(room, cuts), strict=True)
            return np.hstack([self._singly(rng, *part) for part in parts])
        lives, starts = self._lives(rng, int(ends[-1]) + 1), ends - counts
        pulls = np.add.reduceat(lives[:-1], starts)
        bounds, step = np.append(starts, ends[-1]), 1
        if (pulls >= room).any():
            clock = np.cumsum(lives)
            began = clock[starts] - lives[starts]
            ends = np.minimum(np.searchsorted(clock, began + room.astype(np.intp)) + 1, ends)
            pulls, bounds, step = (
                clock[ends - 1] - began,
                np.column_stack([starts, ends]).ravel(),
                2,
            )
        failures, regret = (
            np.add.reduceat(table.take(lives, mode="wrap"), bounds)[:-1:step]
            for table in (self._failures, self._regrets)
        )
        return np.array([ends - starts, pulls, failures, regret])

    def _lives(self, rng: Generator, size: int) -> Ints:
        buckets = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size] >> 2
        lives = self._table.take(buckets, mode="wrap")
        unsure = np.flatnonzero(lives == 0)
        lives[unsure] = self._life_at(buckets[unsure] + rng.random(len(unsure)))
        return lives

    def _life_at(self, places: Floats) -> Ints:
        return np.searchsorted(self._cumulative[:-1], places, side="right")

    def _by_counts(self, rng: Generator, counts: Ints, room: Floats) -> Floats:
        """As `_singly`. The short lives are counted, and only the few long ones are drawn."""
        heads = np.minimum(2 ** np.arange(1, 21), len(self._law))
        beyond = 1 - self._cumulative[heads - 1] / BUCKETS
        cheapest = np.argmin(heads + 2 * counts.mean() * beyond)
        head, long_share = heads[cheapest], beyond[cheapest]
        if len(counts) * head > 2**19 and len(counts) > 1:
            halves = zip(np.array_split(counts, 2), np.array_split(room, 2), strict=True)
            return np.hstack([self._by_counts(rng, *half) for half in halves])

        # No life is 0, so that place counts the long ones.
        short = rng.multinomial(counts, np.append(long_share, self._law[1:head]))
        owners = np.repeat(np.arange(len(counts)), short[:, 0])
        long = self._life_at(BUCKETS * (1 - long_share * rng.random(len(owners))))
        short[:, 0] = 0
        totals = np.zeros((len(Rejects._fields), len(counts)))
        totals[0] = counts
        columns = zip(self._columns(np.arange(head)), self._columns(long), strict=True)
        for row, (of_short, of_long) in enumerate(columns, 1):
            totals[row] = np.einsum("ij,j->i", short, of_short)
            totals[row] += np.bincount(owners, np.asarray(of_long, float), len(counts))
        for run in np.flatnonzero(totals[1] >= room):
            own = long[owners == run]
            lives = np.append(np.arange(head), own)
            totals[:, run] = self._first(rng, lives, np.append(short[run], own > 0), room[run])
        return totals

    def _columns(self, lives: Ints) -> tuple[Ints, Ints, Floats]:
        return lives, self._failures[lives], self._regrets[lives]

    def _first(self, rng: Generator, lives: Ints, counts: Ints, room: float) -> list[float]:
        """Of these arms in random order, those that use up the room, found by halving."""
        taken = np.zeros_like(counts)
        while counts.sum() > 1:
            earlier = rng.binomial(counts, 0.5)
            if ((taken + earlier) * lives).sum() >= room:
                counts = earlier
            else:
                taken, counts = taken + earlier, counts - earlier
        return [((taken + counts) * column).sum() for column in (1, *self._columns(lives))]


def screen(schedule: Schedule, reservoir: Reservoir, length: int) -> Screen:
    """The screen for a schedule's first so many pulls. It is shorter if no test needs them all."""
    return _screen(schedule.within(length), reservoir)


_screen = lru_cache(maxsize=16)(Screen)
