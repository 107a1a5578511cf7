"""Nearly the same reservoir, at a cost that does not grow with an arm's pulls."""

from functools import lru_cache

import numpy as np

from twotarget.bandit.reservoirs.atoms import paired
from twotarget.bandit.reservoirs.base import Reservoir
from twotarget.bandit.reservoirs.closed_forms import Beta
from twotarget.bandit.reservoirs.nodes import Nodes


class Sketch(Reservoir):
    """Atoms that follow the reservoir in narrow bins, which get narrower towards its top."""

    def __init__(self, reservoir: Reservoir, fineness: int) -> None:
        self.top, self.key = reservoir.top, f"sketch({reservoir.key},{fineness})"
        nodes = reservoir.finest()
        likely = nodes.log_weight > -50
        gaps, weights = nodes.gap[likely], np.exp(nodes.log_weight[likely])
        # A bin holds little of the mass on either side of it, and means that look alike.
        above, below = np.cumsum(weights), np.cumsum(weights[::-1])[::-1]
        angle = np.arcsin(np.sqrt(np.minimum(nodes.failure[likely], 1)))
        # No horizon tells apart gaps far below the noise of 1e12 pulls.
        alike = above[gaps < 1e-7 * np.sqrt(self.top * (1 - self.top))].max(initial=1e-13)
        place = np.log(np.maximum(above, alike)) - np.log(np.maximum(below, 1e-2)) + 12 * angle
        starts = np.flatnonzero(np.diff(np.floor(fineness * place), prepend=-np.inf))
        if 2 * len(starts) < len(gaps):
            gaps, weights = paired(gaps, weights, starts)
        self._nodes = Nodes.of(np.log(weights), self.top - gaps, (1 - self.top) + gaps, gaps)

    def nodes(self, pulls: int, failures: int) -> Nodes:
        return self._nodes


@lru_cache(maxsize=16)
def sketch(reservoir: Reservoir, fineness: int = 6) -> Reservoir:
    """It has about 100 atoms for each unit of fineness. Closed forms are cheap as they are."""
    return reservoir if isinstance(reservoir, Beta) else Sketch(reservoir, fineness)
