"""The mixture of given components that has the greatest likelihood."""

import numpy as np
lazy from scipy.linalg import cholesky
lazy from scipy.optimize import nnls

from twotarget.arrays import Floats

MAX_STEPS = 60
TOLERANCE = 0.05
"""A step that gains less log-likelihood than this is the last."""


def most_likely(likelihoods: Floats, items: Floats, start: Floats) -> Floats:
    """The weights w that maximise Σ items·ln(likelihoods·w), by constrained Newton steps."""
    if not items.any():
        return start
    likelihoods, items, weights = likelihoods[items > 0], items[items > 0], start
    chances = likelihoods @ weights
    for _ in range(MAX_STEPS):
        slopes = (items / chances) @ likelihoods - items.sum()
        around = np.concatenate([[0], slopes, [0]])
        active = (weights > 0) | ((slopes > 0) & (slopes >= around[:-2]) & (slopes >= around[2:]))
        target = np.zeros(len(weights))
        target[active] = _newton(likelihoods[:, active] / chances[:, None], items / items.sum())
        # A full step can leave a lone item all but impossible, from which Newton's method crawls.
        change = likelihoods @ target / chances - 1
        step = 1.0 if change.min() > -0.9 else 0.9
        while (gain := items @ np.log1p(step * change)) < 0 and step > 1e-6:
            step /= 2
        weights, chances = weights + step * (target - weights), chances * (1 + step * change)
        if gain < TOLERANCE:
            break
    return weights


def _newton(ratios: Floats, shares: Floats) -> Floats:
    """To second order ln x is a constant less (x − 2)²/2, so a step is a least-squares problem."""
    residuals = (ratios - 2) * np.sqrt(shares)[:, None]
    gram = residuals.T @ residuals
    gram[np.diag_indices_from(gram)] *= 1 + 1e-10  # Neighbouring components are nearly alike.
    # The last row asks for a sum of 1. Missing it only scales the solution.
    system = np.vstack([cholesky(gram), np.ones(len(gram))])
    weights = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(gram))[0]
    return weights / weights.sum()
