"""The least regret at every horizon, by dynamic programming over the pulls left.

With k pulls left, dropping an arm costs V(k). An arm with f failures in t pulls, expected gap g and
chance q of failing next then costs

    W(t, f) = min(V(k),  g + q·W(t + 1, f + 1) + (1 − q)·W(t + 1, f)).

Posterior means are a martingale, which gives each pull's from the next one's. So the reservoir is
asked only for an occasional row.
"""

import numpy as np

from twotarget.arrays import Floats
from twotarget.compiled import compiled, inlined

NEGLIGIBLE = 1e-14
"""An option that is worth less than this share of a drop's cost is lost in rounding."""


@inlined
def _step_back(means: Floats, floor: float) -> None:
    """Posterior means one pull earlier, in place. An event's chance is its mean plus `floor`."""
    for c in range(len(means) - 1):
        rise = means[c + 1] - means[c]
        chance = (means[c] + floor) / max(1 - rise, 1e-300)
        means[c] += min(chance, 1.0) * rise


@compiled
def extend_optimal(
    least: Floats,
    known: int,
    last_gaps: Floats,
    anchor_gaps: Floats,
    early_gaps: Floats,
    floor: float,
) -> None:
    """Fill in the least regret V(K) for the next block of horizons K after `known`.

    `early_gaps[t, f]` covers as many pulls as the block has horizons, and `last_gaps[f]` is for the
    longest horizon's last pull. `floor` is 1 − θ*. In place of W this holds k·g − W, the worth of
    the option to drop, which is nil outside a narrow band.

    An atom whose posterior weight has rounded to 0 would never regain it as gaps are carried back.
    So wherever t + 1 is a power of 2 they are read afresh, from `anchor_gaps[t + 1 + f]`.
    """
    block = len(early_gaps)
    option = np.zeros((block, known + block + 2))
    low, high = np.arange(known + 1, known + block + 1), np.arange(known + 1, known + block + 1)
    # Late pulls need V only where it is known, so all the horizons share each row of gaps.
    gaps = last_gaps.copy()
    for t in range(known + block - 1, block - 1, -1):
        if t & (t + 1) == 0:
            for f in range(t + 1):
                gaps[f] = anchor_gaps[t + 1 + f]
        for i in range(max(0, t - known), block):
            k = known + 1 + i - t
            low[i], high[i] = _step_band(
                option[i], gaps[: t + 1], floor, k, least[k], low[i], high[i]
            )
        _step_back(gaps[: t + 1], floor)
    for i in range(block):
        horizon, row = known + 1 + i, option[i]
        for t in range(min(block, horizon) - 1, 0, -1):
            k = horizon - t
            low[i], high[i] = _step_band(
                row, early_gaps[t, : t + 1], floor, k, least[k], low[i], high[i]
            )
        gap = early_gaps[0, 0]
        least[horizon] = horizon * gap - (row[0] + (gap + floor) * (row[1] - row[0]))


@inlined
def _step_band(
    option: Floats, gaps: Floats, floor: float, left: int, drop: float, low: int, high: int
) -> tuple[int, int]:
    """One pull back. The option is worthless below `low` failures, and is taken from `high` on.

    V(k)/k never rises, so a state whose two successors are both dropped is dropped as well.
    """
    low, high = max(low - 1, 0), min(high, len(gaps))
    here, above, gap = option[low:high], option[low + 1 :], gaps[low:]
    for f in range(len(here)):
        stay = here[f] + (gap[f] + floor) * (above[f] - here[f])
        here[f] = max(left * gap[f] - drop, stay)
    if high < len(gaps):
        option[high] = left * gaps[high] - drop
    while low > 0 and left * gaps[low - 1] > drop:
        low -= 1
        option[low] = left * gaps[low] - drop
    while high > max(low, 1) and option[high - 1] <= left * gaps[high - 1] - drop:
        high -= 1
    while low < high and option[low] < NEGLIGIBLE * min(drop, 1.0):
        option[low] = 0
        low += 1
    return low, high
