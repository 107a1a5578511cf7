"""Skip the arms that fail an early test, which are nearly all of them.

The screen is a schedule's first few tests, and a reject is an arm that one of them drops. Its
mean is never needed. Its life, which is its number of pulls, is drawn from the law that the exact
engine gives. That fixes its record, and its regret is the expectation given that record. A mean is
drawn only for an arm that gets through.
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
"""The unit interval is cut into so many, so that most lives are read from a table."""

CHUNK = 2**16
"""Arms drawn at a time, so that they fit the processor's cache."""

MANY = 2048
"""More arms than this are counted by their lives, in one multinomial draw.

A tenth as many are too, if they are sure to fit.
"""

MOST_CELLS = 2**19
"""In one table of counts by run and life, to bound the memory."""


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
            # The rejects before a pass are geometric: the floor of an exponential with this rate.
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
        before_a_pass = np.floor(rng.standard_exponential(len(room)) / self._rate)
        totals = np.zeros((len(Rejects._fields), len(room)))
        rejects = Rejects(*totals)
        while len(runs := np.flatnonzero((rejects.arms < before_a_pass) & (rejects.pulls < room))):
            left = (room - rejects.pulls)[runs]
            # Overrunning the room wastes a few single arms, but makes many costly to sort out.
            would_fit = left / self._mean_life
            few = np.minimum(1.2 * would_fit + 8, MANY)
            most = np.where(would_fit > 2 * MANY, 0.8 * would_fit, few)
            counts = np.minimum((before_a_pass - rejects.arms)[runs], most).astype(np.intp)
            bulk = counts > np.where(4 * counts < would_fit, MANY // 10, MANY)
            for part, draw in ((~bulk, self._singly), (bulk, self._by_counts)):
                if part.any():
                    totals[:, runs[part]] += draw(rng, counts[part], left[part])
        return rejects

    def _singly(self, rng: Generator, counts: Ints, room: Floats) -> Floats:
        """So many arms for each run, or fewer if they use up its room. Rows are as in `Rejects`."""
        ends = np.cumsum(counts)
        if ends[-1] > CHUNK + MANY:
            cuts = np.searchsorted(ends, np.arange(CHUNK, ends[-1] - MANY, CHUNK))
            parts = zip(np.split(counts, cuts), np.split(room, cuts), strict=True)
            return np.hstack([self._singly(rng, *part) for part in parts])

        # One run's arms follow another's. A spare life lets the last run's end be a subscript.
        lives, starts = self._lives(rng, int(ends[-1]) + 1), ends - counts
        pulls = _sums(lives, starts, ends)
        if (pulls >= room).any():
            clock = np.cumsum(lives)
            began = clock[starts] - lives[starts]
            ends = np.minimum(np.searchsorted(clock, began + room.astype(np.intp)) + 1, ends)
            pulls = clock[ends - 1] - began
        failures = _sums(self._failures.take(lives, mode="wrap"), starts, ends)
        regret = _sums(self._regrets.take(lives, mode="wrap"), starts, ends)
        return np.array([ends - starts, pulls, failures, regret])

    def _lives(self, rng: Generator, size: int) -> Ints:
        """A bucket takes 14 bits, so one draw of 64 serves four arms."""
        buckets = rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size] >> 2
        lives = self._table.take(buckets, mode="wrap")  # That mode skips the check of bounds.
        unsure = np.flatnonzero(lives == 0)
        lives[unsure] = self._life_at(buckets[unsure] + rng.random(len(unsure)))
        return lives

    def _life_at(self, places: Floats) -> Ints:
        return np.searchsorted(self._cumulative[:-1], places, side="right")

    def _by_counts(self, rng: Generator, counts: Ints, room: Floats) -> Floats:
        """As `_singly`. The short lives are counted, and only the few long ones are drawn."""
        limits = np.minimum(2 ** np.arange(1, 21), len(self._law))
        long_shares = 1 - self._cumulative[limits - 1] / BUCKETS
        # Drawing a long life costs about as much as counting two short ones.
        cheapest = np.argmin(limits + 2 * counts.mean() * long_shares)
        short, long_share = np.arange(limits[cheapest]), long_shares[cheapest]
        if len(counts) * len(short) > MOST_CELLS and len(counts) > 1:
            halves = zip(np.array_split(counts, 2), np.array_split(room, 2), strict=True)
            return np.hstack([self._by_counts(rng, *half) for half in halves])

        # No life is 0, so that place can count the long ones.
        by_life = rng.multinomial(counts, np.append(long_share, self._law[1 : len(short)]))
        owners = np.repeat(np.arange(len(counts)), by_life[:, 0])
        by_life[:, 0] = 0
        long = self._life_at(BUCKETS * (1 - long_share * rng.random(len(owners))))
        pulls, failures, regret = (
            np.einsum("ij,j->i", by_life, of_short)
            + np.bincount(owners, np.asarray(of_long, float), len(counts))
            for of_short, of_long in zip(self._costs(short), self._costs(long), strict=True)
        )
        totals = np.array([counts, pulls, failures, regret])
        for run in np.flatnonzero(pulls >= room):
            own = long[owners == run]
            lives, arms = np.append(short, own), np.append(by_life[run], np.ones_like(own))
            totals[:, run] = self._until_full(rng, lives, arms, room[run])
        return totals

    def _costs(self, lives: Ints) -> tuple[Ints, Ints, Floats]:
        """The pulls, failures and regret of an arm with each of these lives."""
        return lives, self._failures[lives], self._regrets[lives]

    def _until_full(self, rng: Generator, lives: Ints, arms: Ints, room: float) -> list[float]:
        """Put so many arms of each life in random order, and total those that use up the room.

        The order is never drawn in full. The arms are split at random into an earlier and a later
        half, and then so is the half in which the room runs out.
        """
        taken = np.zeros_like(arms)
        while arms.sum() > 1:
            earlier = rng.binomial(arms, 0.5)
            if ((taken + earlier) * lives).sum() >= room:
                arms = earlier
            else:
                taken, arms = taken + earlier, arms - earlier
        return [((taken + arms) * cost).sum() for cost in (1, *self._costs(lives))]


def _sums(values: Ints | Floats, starts: Ints, ends: Ints) -> Floats:
    """Of each stretch from a start to its end. None is empty, or reaches the last value."""
    return np.add.reduceat(values, np.column_stack([starts, ends]).ravel())[::2]


def screen(schedule: Schedule, reservoir: Reservoir, length: int) -> Screen:
    """The screen for a schedule's first so many pulls. It is shorter if no test needs them all."""
    return _screen(schedule.within(length), reservoir)


_screen = lru_cache(maxsize=16)(Screen)
