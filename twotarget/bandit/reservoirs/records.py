"""A catalogue's items, pooled so that a fit costs the same however many there are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twotarget.arrays import Bools, Floats

MAX_RECORDS = 1000
CHUNK = 2**20


@dataclass(frozen=True)
class Records:
    """Each record stands for `items` items whose counts say nearly the same about their rates."""

    successes: Floats
    failures: Floats
    items: Floats

    @classmethod
    def of(cls, successes: Floats, trials: Floats) -> Records:
        """Items with no trials say nothing, and are left out."""
        pairs = _sorted(successes, trials)  # So that no sum depends on the order of the rows.
        pairs = pairs[np.searchsorted(pairs.real, 0, side="right") :]
        width = 0.2
        parts = [
            _pooled(np.array([part.imag, part.real - part.imag, np.ones(len(part))]), width)
            for part in np.split(pairs, range(CHUNK, len(pairs), CHUNK))
        ]
        records = _pooled(np.hstack(parts), width)
        while records.shape[1] > MAX_RECORDS:
            records = _pooled(records, width := 1.2 * width)
        return cls(*records)

    @property
    def trials(self) -> Floats:
        return self.successes + self.failures

    def where(self, chosen: Bools) -> Records:
        return Records(self.successes[chosen], self.failures[chosen], self.items[chosen])

    def rates(self) -> Floats:
        """Where the law of rates may put weight: about 150 points, closest where the items are."""
        trials = self.trials
        seen = np.sort(angle(self.successes / trials))
        order = np.argsort(self.successes / trials, kind="stable")
        precision = np.cumsum((self.items * np.sqrt(trials))[order])
        reach = np.log(2 * self.items.sum())
        shares = 1 / (1 + np.exp(np.linspace(reach, -reach, 70)))
        quantiles = seen[np.searchsorted(precision, shares * precision[-1])]
        # Some new items will be better than any that has been seen.
        beyond = min(seen[-1] + (seen[-1] - quantiles[len(quantiles) // 2]) / 2, np.pi / 2)
        knots = np.unique([seen[0], *quantiles, seen[-1], beyond])
        gaps = np.diff(knots)
        points = np.ceil(40 / len(knots) + 60 * gaps / gaps.sum()).astype(int)
        between = [
            np.linspace(knot, knot + gap, count, endpoint=False)
            for knot, gap, count in zip(knots, gaps, points, strict=False)
        ]
        return np.unique(np.sin(np.concatenate([*between, knots[-1:]])) ** 2)

    def likelihoods(self, rates: Floats) -> Floats:
        """Of each record at each rate, as a share of the record's greatest."""
        # Nothing is quite impossible, so that every logarithm is finite.
        rates = rates.clip(1e-100, 1 - 1e-16)
        logs = np.outer(self.successes, np.log(rates)) + np.outer(self.failures, np.log1p(-rates))
        return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -70))


def angle(rates: Floats) -> Floats:
    """arcsin √θ, on which a given number of trials tells rates apart equally well everywhere."""
    return np.arcsin(np.sqrt(rates))


def _sorted(successes: Floats, trials: Floats) -> NDArray[np.complex128]:
    """trials + i·successes. Small whole counts fit one float, and those sort ten times faster."""
    pairs = np.empty(len(trials), complex)
    if trials.max() < 2**26 and (successes == np.floor(successes)).all():
        packed = trials + successes / 2**26
        packed.sort()
        np.floor(packed, out=pairs.real)
        packed -= pairs.real
        np.multiply(packed, 2**26, out=pairs.imag)
    else:
        pairs.real, pairs.imag = trials, successes
        pairs.sort()
    return pairs


def _pooled(records: Floats, width: float) -> Floats:
    """Average the records of like precision whose log-odds are within `width` standard errors."""
    successes, failures, items = records
    precision = np.round(np.log1p(np.minimum(successes, failures).clip(max=1e4)) / width)
    log_odds = np.log((successes + 0.5) / (failures + 0.5))
    place = np.round(log_odds * np.exp(precision * width / 2) / width)
    pool = ((place - place.min()) * (precision.max() + 1) + precision).astype(int)
    total = np.bincount(pool, items)
    used = np.flatnonzero(total)
    sums = [np.bincount(pool, items * counts)[used] for counts in (successes, failures)]
    return np.array([*(sums / total[used]), total[used]])
