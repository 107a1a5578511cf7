"""The reservoir that a catalogue of items' counts describes."""

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.errors import InputError


class Counts(Discrete):
    """Items' rates, estimated from noisy counts: one success in one trial is no perfect arm.

    Each item gets its posterior mean under a fitted Beta(a, b). Posterior means vary less than the
    rates that they estimate, so they are then stretched to the fitted variance.
    """

    def __init__(self, successes: Floats, trials: Floats) -> None:
        # Sorted distinct records make the result independent of the order of the rows.
        records, items = np.unique(successes + 1j * trials, return_counts=True)
        successes, trials, weights = records.real, records.imag, items / items.sum()
        self.a, self.b = a, b = fit_beta(successes, trials, weights)
        rates = (successes + a) / (trials + a + b)
        tried = trials > 0
        centre = np.average(rates[tried], weights=weights[tried])
        spread = np.average((rates[tried] - centre) ** 2, weights=weights[tried])
        if spread > 1e-30:
            fitted = a * b / ((a + b) ** 2 * (a + b + 1))
            rates[tried] = centre + (rates[tried] - centre) * np.sqrt(fitted / spread)
        super().__init__(np.clip(rates, 0, 1), weights)

    def findings(self) -> dict[str, object]:
        return super().findings() | {"fit": {"a": self.a, "b": self.b}}


def fit_beta(successes: Floats, trials: Floats, weights: Floats) -> tuple[float, float]:
    """The a and b of greatest beta-binomial likelihood."""
    from scipy.optimize import brentq
    from scipy.special import digamma

    if trials.max() < 2:
        raise InputError("no item has two trials, so the counts cannot show how items differ")
    if not successes.any() or (successes == trials).all():
        raise InputError("every trial had the same result, so no rates can be fitted")

    def tally(counts: Floats) -> tuple[Floats, Floats]:
        values, where = np.unique(counts, return_inverse=True)
        return values, np.bincount(where, weights).astype(float)

    wins, losses, pulls = tally(successes), tally(trials - successes), tally(trials)

    def score(x: float, counts: tuple[Floats, Floats]) -> float:
        return float((counts[1] * (digamma(x + counts[0]) - digamma(x))).sum())

    def best_mean(size: float) -> float:
        def slope(mean: float) -> float:
            return score(size * mean, wins) - score(size * (1 - mean), losses)

        return brentq(slope, 1e-15, 1 - 1e-15, xtol=1e-18)

    def slope(log_size: float) -> float:
        size = np.exp(log_size)
        return score(size * best_mean(size), wins) - score(size, pulls)

    # The size a + b runs off to 0 if items always or never succeed, and to ∞ if they are all alike.
    log_sizes = np.arange(-7.0, 19)
    falling = next((i for i, x in enumerate(log_sizes) if slope(x) <= 0), None)
    if falling:
        size = np.exp(brentq(slope, log_sizes[falling - 1], log_sizes[falling]))
    else:
        size = np.exp(log_sizes[-1 if falling is None else 0])
    mean = best_mean(size)
    return float(size * mean), float(size * (1 - mean))
