"""Exact regret at moderate horizons, by the renewal equation.

With d(t) the chance that an arm is dropped at its t-th pull, a new arm starts after pull t with
chance u(t), where u = δ₀ + d ∗ u. The regret is Σ u(t)·G(n − t), where G(k) is one arm's expected
regret within k pulls.
"""

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.exact.lifetime import Lifetime

BLOCK = 2**20


def starts(dropped: Floats, horizon: int) -> Floats:
    """u(0), …, u(n − 1), in blocks that double up to a size that bounds the memory."""
    u = np.zeros(horizon)
    u[0] = known = 1
    while known < horizon:
        size = min(known, BLOCK, horizon - known)
        # The arms that are under way as the block begins, and are dropped within it.
        carried = np.zeros(size)
        for start in range(max(0, known - len(dropped)), known, BLOCK):
            past = u[start : min(start + BLOCK, known)]
            lags = dropped[known - start - len(past) + 1 : known - start + size]
            carried += convolve(past, lags, len(past) - 1, size)
        u[known : known + size] = convolve(carried, u[:size], 0, size)
        known += size
    return u


def regret_within(life: Lifetime, horizon: int) -> Floats:
    """G(1), …, G(n)."""
    total = np.full(horizon, life.gap[-1])
    total[: len(life.gap)] = life.gap[:horizon]
    return np.cumsum(total, out=total)


def convolve(a: Floats, b: Floats, start: int, size: int) -> Floats:
    """`size` terms of a ∗ b, from term `start` on."""
    if not len(b):
        return np.zeros(size)
    # A circular convolution will do, as long as what wraps around lands before `start`.
    least = max(start + size, len(a) + len(b) - 1 - start, len(a), len(b))
    length = 1 << (least - 1).bit_length()
    spectrum = np.fft.rfft(a, length)
    spectrum *= np.fft.rfft(b, length)
    return np.fft.irfft(spectrum, length)[start : start + size]
