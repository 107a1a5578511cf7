"""Laws of rates that fit a catalogue's counts, from rough to smooth.

The roughest is the nonparametric maximum-likelihood estimate, a few atoms. The others mix Beta laws
of one width, and the widest of them is close to a single Beta law.
"""

import numpy as np
from numpy.random import Generator
lazy from scipy.special import betainc
lazy from scipy.stats import poisson

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.mixture import most_likely
from twotarget.bandit.reservoirs.records import Records, angle

WIDTHS = (0.1, 0.2, 0.35, 0.55, 0.8, 1.0)
"""Of the smooth fits' components, as a share of the items' own standard deviation."""

FOLDS = 10


class Fits:
    """A law is a vector of weights on `rates`."""

    def __init__(self, records: Records, rng: Generator) -> None:
        self.records, self.rates, self._rng = records, records.rates(), rng
        self._likelihoods = records.likelihoods(self.rates)
        self._families = [self._family(np.eye(len(self.rates)))]
        rough, angles = self._families[0].best, angle(self.rates)
        if (deviation := float(rough @ (angles - rough @ angles) ** 2) ** 0.5) > 1e-7:
            self._families += [self._family(_betas(self.rates, w * deviation)) for w in WIDTHS]
        folds = rng.multinomial(records.items.astype(int), np.full(FOLDS, 1 / FOLDS)).T
        self._scores = np.array([self._held_out(family, folds) for family in self._families])

    def shares(self, head_start: float) -> Floats:
        """Of each width, by held-out likelihood, with so much added to the roughest's logarithm."""
        scores = np.append(self._scores[0] + head_start, self._scores[1:])
        odds = np.exp(scores - scores.max())
        return odds / odds.sum()

    def mean(self) -> float:
        return float(self._families[0].best @ self.rates)

    def ceiling(self) -> float:
        """The highest rate that the items bear out.

        A smooth tail runs past the rough fit's last atom, and that atom may be lucky single trials.
        So the best record counts too, after enough trials at the mean rate to add one success.
        """
        records, mean = self.records, self.mean()
        last_atom = self.rates[self._families[0].best * records.items.sum() > 0.01][-1]
        best = ((records.successes + 1) / (records.successes + records.failures + 1 / mean)).max()
        return float(max(min(last_atom, best), mean))

    def resampled(self, count: int, size: float, shares: Floats) -> Floats:
        """Fits to resamples that hold `size` times as many items, with the widths in `shares`."""
        # Each record takes evenly spread quantiles, so that none is in too many resamples by luck.
        levels = (np.arange(count) + 0.5) / count
        sizes, which = np.unique(self.records.items, return_inverse=True)
        draws = self._rng.permuted(poisson.ppf(levels, size * sizes[:, None])[which], axis=1).T
        chosen = np.searchsorted(np.cumsum(shares), levels)
        return np.array([self._families[i].fit(d) for i, d in zip(chosen, draws, strict=True)])

    def levelled(self, law: Floats, loss: float) -> tuple[Floats, Floats]:
        """Rates and weights, with as much of the top merged as costs `loss` in log-likelihood."""
        rates, weights = self.rates[law > 0], law[law > 0]
        above = np.cumsum(weights[::-1])[::-1]
        means = (np.cumsum((weights * rates)[::-1])[::-1] / above).clip(0, 1)
        likelihoods = self.records.likelihoods(np.append(rates, means))
        parts, merged = likelihoods[:, : len(rates)] * weights, likelihoods[:, len(rates) :] * above
        below = np.cumsum(np.pad(parts[:, :-1], [(0, 0), (1, 0)]), axis=1)
        scores = self.records.items @ np.log(below + merged)
        cut = np.argmax(scores >= scores[-1] - loss)
        return np.append(rates[:cut], means[cut]), np.append(weights[:cut], above[cut])

    def posterior_means(self, rates: Floats, weights: Floats) -> Floats:
        """Each record's expected rate, if items come from this law."""
        likelihoods = self.records.likelihoods(rates)
        return likelihoods @ (weights * rates) / (likelihoods @ weights)

    def _family(self, components: Floats) -> _Family:
        return _Family(components, self._likelihoods @ components, self.records.items)

    def _held_out(self, family: _Family, folds: Ints) -> float:
        # One item's weight is spread evenly, so that no lone outlier decides the width.
        items = self.records.items
        spare = 1 / (items.sum() * len(self.rates))
        laws = np.array([family.fit(items - fold) for fold in folds])
        return float((folds * np.log((laws + spare) @ self._likelihoods.T)).sum())


def rough_mean(records: Records) -> float:
    """The mean of the nonparametric fit, without the cost of the others."""
    rates = records.rates()
    even = np.full(len(rates), 1 / len(rates))
    return float(most_likely(records.likelihoods(rates), records.items, even) @ rates)


class _Family:
    """The mixtures of some laws, which are the columns of `components`."""

    def __init__(self, components: Floats, likelihoods: Floats, items: Floats) -> None:
        self._components, self._likelihoods = components, likelihoods
        self._start = most_likely(likelihoods, items, np.full(len(components), 1 / len(components)))
        self.best = components @ self._start

    def fit(self, items: Floats) -> Floats:
        return self._components @ most_likely(self._likelihoods, items, self._start)


def _betas(rates: Floats, deviation: float) -> Floats:
    """For each rate, the Beta law with that mean and about this standard deviation in angle."""
    size = 1 / (2 * deviation) ** 2
    edges = np.concatenate([[0], (rates[:-1] + rates[1:]) / 2, [1]])
    below = betainc(size * rates + 1e-9, size * (1 - rates) + 1e-9, edges[:, None])
    return np.diff(below, axis=0).clip(0)
