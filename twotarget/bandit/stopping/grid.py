"""The records at which an arm is considered. Their number grows with the logarithm of the horizon.

A stage is a number of pulls. Stages are one pull apart at first, and later a fixed share apart. A
stage's nodes are evenly spaced counts of successes, around those of an arm that is only just worth
keeping. An arm far above them is clearly worth keeping, and one far below them is clearly not.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs import Reservoir

ANCHOR_SPACING = 0.15
"""From one anchor to the next, in the logarithm of the pulls. Chosen by trial."""


class Grid(NamedTuple):
    """Most fields have an entry for each stage."""

    times: Floats
    """The arm's pulls."""

    lowest: Floats
    """The successes at the first node. Node j has `lowest + j * spacing`."""

    spacing: Floats
    sizes: Ints

    lowest_gaps: Floats
    highest_gaps: Floats
    """The posterior mean of the gap, at the first node and at the last."""

    anchors: Ints
    """The stages at which every node's gap is known. The last stage is one.

    Asking the reservoir is slow, so other gaps are carried back from the next anchor. That cannot
    go far: the small errors of long stages add up, and an atom of the reservoir whose posterior
    weight has rounded to 0 never regains it.
    """

    anchor_gaps: Floats
    """The gaps at all the nodes of the first anchor, then of the second, and so on."""

    top: float
    """θ*."""

    @property
    def highest(self) -> Floats:
        """The successes at the last node."""
        return self.lowest + self.spacing * (self.sizes - 1)


@lru_cache(maxsize=8)
def stages(until: int, growth: float) -> Floats:
    """Every pull until a share `growth` of the pulls is two, and then steps of that share.

    A growth of 0 gives every pull. A longer list begins with a shorter one, short of its last.
    """
    single = min(math.ceil(2 / growth), until) if growth else until
    count = math.ceil(math.log(until / single) / math.log1p(growth)) if until > single else 0
    later = np.floor(single * (1 + growth) ** np.arange(count))
    later = later[later * (1 + growth / 2) < until]
    return np.concatenate([np.arange(single), later, [until]]).astype(float)


def grid_around(
    reservoir: Reservoir, times: Floats, gap: Floats | float, deviations: float
) -> Grid:
    """Nodes within so many standard deviations of an arm with this gap, which may vary by stage."""
    mean = np.clip(np.broadcast_to(reservoir.top - gap, times.shape), 0, 1)
    variance = mean * (1 - mean)
    # The second term covers the long tail of a count whose expectation is small.
    reach = deviations * (np.sqrt(times * variance) + deviations / 4)
    lowest = np.maximum(np.floor(mean * times - reach), 0)
    span = np.minimum(np.ceil(mean * times + reach), times) - lowest
    # Three nodes match a normal step's fourth moment too if they are √3 of its deviations apart.
    wanted = np.maximum(np.sqrt(3 * np.diff(times, prepend=0) * variance), 1)
    sizes = (span / wanted).astype(np.int64) + 1
    spacing = np.where(wanted > 1, span / np.maximum(sizes - 1, 1), 1)

    def gaps(pulls: Floats, successes: Floats) -> Floats:
        # The posterior's formulas hold for fractional counts too.
        return reservoir.expected_gap(pulls, np.maximum(pulls - successes, 0))  # type: ignore[arg-type]

    anchors = np.flatnonzero(np.diff(np.log1p(times) // ANCHOR_SPACING, prepend=-1))
    anchors = np.union1d(anchors, [len(times) - 1])
    stage = np.repeat(anchors, sizes[anchors])
    node = np.concatenate([np.arange(size) for size in sizes[anchors]])
    return Grid(
        times,
        lowest,
        spacing,
        sizes,
        lowest_gaps=gaps(times, lowest),
        highest_gaps=gaps(times, lowest + span),
        anchors=anchors,
        anchor_gaps=gaps(times[stage], lowest[stage] + spacing[stage] * node),
        top=reservoir.top,
    )
