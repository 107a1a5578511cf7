"""The reservoir that a catalogue of items' counts describes.

A schedule that waits for a rate which no item has drops the real winners, and that costs far more
than underrating the best items does. So the reservoir claims only what most fits to resamples of
the items agree on. What there is to gain over an arm of mean u is E[(θ − u)⁺], and at each u the
reservoir takes a low percentile of that.
"""

import numpy as np
lazy from scipy.optimize import isotonic_regression
lazy from threadpoolctl import threadpool_limits

from twotarget.arrays import Bools, Floats, digest
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.fits import Fits, rough_mean
from twotarget.bandit.reservoirs.records import Records, angle
from twotarget.errors import InputError

RESAMPLES = 60

CAUTION = 0.2
"""The percentile. An item is missing from 37% of resamples, so no claim rests on one alone."""

CLEAR_WIN = 7.0
"""The held-out log-likelihood by which smooth fits must win, since their tails promise more."""

PLAUSIBLE = 2.0
"""A difference in log-likelihood that is too small to rule a law out."""

REACH = 0.3
"""How far beyond θ* an unseen item lies on average, as a share of θ*'s lead over the mean."""

FEW_EXPECTED = 2.0
"""Items are barely tried if, at the catalogue's rate, they would together have fewer successes."""

BEYOND_LUCK = 10
"""Successes that count however few the trials. Their chance is then below 1 in 20,000."""

SWAY = 1.05
"""The factor by which barely tried items may raise the mean, before the fit goes without them."""

FAR_ABOVE = 2.0
"""The factor by which an item's odds of success must pass those of θ*, for it to stand out."""

MAX_STANDOUTS = 5
"""More items than this are a tail, and no one of them matters."""


class Counts(Discrete):
    """Items' rates, estimated from noisy counts: one success in one trial is no perfect arm."""

    barely_tried: Records | None = None
    """The items that the reservoir was fitted without, for their luck. Its resamples have them."""

    standouts: list[int]
    """The positions of the few items, if any, that the top of the range rests on."""

    def __init__(self, successes: Floats, trials: Floats) -> None:
        import scipy.linalg  # noqa: F401 (Only a library that is loaded can be limited.)

        if trials.max() < 2:
            raise InputError("no item has two trials, so the counts cannot show how items differ")
        if not successes.any() or (successes == trials).all():
            raise InputError("every trial had the same result, so no rates can be fitted")
        self.items = int(np.count_nonzero(trials))
        # BLAS rounds differently on different numbers of threads.
        with threadpool_limits(1):
            records = Records.of(successes, trials)
            fits = whole = Fits(records, np.random.default_rng(0))
            if (barely := _barely_tried(records)).any():
                rest = _without(records, barely)
                if whole.mean() > SWAY * rough_mean(rest):
                    self.barely_tried = records.where(barely)
                    fits = Fits(rest, np.random.default_rng(0))
            shares = fits.shares(CLEAR_WIN)
            laws = fits.resampled(RESAMPLES, 1, shares)
            rates = fits.rates.clip(max=fits.ceiling())
            fitted = round(fits.records.items.sum())
            super().__init__(*_cautious(rates, laws, fits.mean(), fitted))
            unseen = _unseen(self.top, fits.mean())
            self.resamples = laws_left = _left_open(whole, unseen, self.items)
            far_above = FAR_ABOVE * self.top / (1 + (FAR_ABOVE - 1) * self.top)
            outliers = _rated_above(whole, laws_left, max(far_above, float(unseen.max())))
        self.standouts = _positions(outliers, successes, trials)
        self.smooth_share = float(shares[1:].sum())
        self.key += digest(np.array([other.key for other in self.resamples]))

    def findings(self) -> dict[str, object]:
        fit = {"items": self.items, "smooth_share": self.smooth_share}
        law = {"means": self.means.tolist(), "weights": self.weights.tolist()}
        return super().findings() | {"fit": fit | law}


def _barely_tried(records: Records) -> Bools:
    """The least tried records, as many as together say next to nothing about their rates.

    The likeliest law takes one success in one trial for a perfect item. Among thousands of items
    that changes little, but among three it is a third of the law, and most of its mean.
    """
    levels, level = np.unique(records.trials, return_inverse=True)
    trials = np.cumsum(np.bincount(level, records.items * records.trials))
    successes = np.cumsum(np.bincount(level, records.items * records.successes))
    share = trials / trials[-1]
    # A tenth of the trials at most, lest a catalogue with very few successes all be barely tried.
    few = (share * successes[-1] < FEW_EXPECTED) & (share < 0.1) & (successes < BEYOND_LUCK)
    return records.trials <= levels[few].max(initial=0)


def _without(records: Records, barely: Bools) -> Records:
    """The other records. If those have no success, all that is known is the overall rate."""
    if records.successes[~barely].any():
        return records.where(~barely)
    totals = records.items @ records.successes, records.items @ records.failures, 1.0
    return Records(*np.array(totals)[:, None])


def _cautious(rates: Floats, laws: Floats, mean: float, items: int) -> tuple[Floats, Floats]:
    """The law with this mean whose E[(θ − u)⁺] follows the low percentile of the laws'."""
    u = np.unique(np.append(rates[~np.isclose(rates, mean, rtol=1e-6, atol=0)], mean))
    gains = np.quantile(laws @ np.maximum(rates[:, None] - u, 0), CAUTION, axis=0)
    gains = np.append(mean - u[0], np.maximum(gains, mean - u)[1:])
    # A law's curve is convex, with slope −P(θ > u). This takes the highest one below the gains.
    above = isotonic_regression(-np.diff(gains) / np.diff(u), weights=np.diff(u), increasing=False)
    above = np.concatenate([[1], above.x.clip(0, 1), [0]])
    # N items cannot show what is rarer than one in N, so that share becomes one atom, θ*.
    best, rest = -np.diff(np.minimum(above, 1 / items)), -np.diff(np.maximum(above, 1 / items))
    best, rest = (np.where(part > 1e-6 / items, part, 0) for part in (best, rest))
    top = np.clip(best @ u * items, *u[best > 0][[0, -1]])
    return np.append(u, top), np.append(rest, 1 / items)


def _unseen(top: float, mean: float) -> Floats:
    """Rates for an item that is better than θ*: quantiles of an exponential law, in angle."""
    top, mean = angle(np.array([top, mean]))
    levels = (np.arange(RESAMPLES // 3) + 0.5) / (RESAMPLES // 3)
    return np.sin(np.minimum(top - REACH * (top - mean) * np.log(levels), np.pi / 2)) ** 2


def _left_open(fits: Fits, unseen: Floats, items: int) -> tuple[Discrete, ...]:
    """Laws that the data cannot rule out.

    Plain resamples vary too little where it matters, at the top: they never hold an item better
    than the best, and they all inherit the sample's false peaks. So these are half the size, a
    third have their top levelled, and a third gain one item from beyond θ*.
    """
    laws = fits.resampled(RESAMPLES, 0.5, fits.shares(PLAUSIBLE))
    return (
        *(Discrete(fits.rates, law) for law in laws[::3]),
        *(Discrete(*fits.levelled(law, PLAUSIBLE)) for law in laws[1::3]),
        *(
            Discrete(np.append(fits.rates, rate), np.append(law, 1 / items))
            for law, rate in zip(laws[2::3], unseen, strict=True)
        ),
    )


def _rated_above(fits: Fits, laws: tuple[Discrete, ...], rate: float) -> Records:
    """The records that the range's most hopeful laws, a twentieth of them, put above this rate."""
    estimates = [fits.posterior_means(law.means, law.weights) for law in laws]
    records = fits.records
    seen_above = records.successes > rate * records.trials
    return records.where(seen_above & (np.quantile(estimates, 0.95, axis=0) > rate))


def _positions(records: Records, successes: Floats, trials: Floats) -> list[int]:
    """Of the items that a few records stand for: those whose counts are nearest to theirs."""
    if records.items.sum() > MAX_STANDOUTS:
        return []
    found: set[int] = set()
    for wins, pulls, count in zip(records.successes, records.trials, records.items, strict=True):
        near = np.flatnonzero(successes > 0.5 * wins / pulls * trials)  # Spares most of the work.
        distance = np.abs(successes[near] - wins) + np.abs(trials[near] - pulls)
        found.update(near[np.argsort(distance)[: round(count)]].tolist())
    return sorted(found)
