"""A reservoir with finitely many values."""

import numpy as np

from twotarget.arrays import Floats, Ints, digest
from twotarget.bandit.reservoirs.base import Reservoir
from twotarget.bandit.reservoirs.nodes import Nodes
from twotarget.limits import MAX_POOL

MAX_ATOMS = 2**15
"""More distinct means than this are condensed, so that cost does not grow with a catalogue."""


class Discrete(Reservoir):
    """θ is one of `means`, with chances in proportion to `weights`."""

    def __init__(self, means: Floats, weights: Floats, top: float | None = None) -> None:
        if len(means) <= MAX_POOL and np.ptp(weights) == 0:
            self.listed = np.sort(means)
        means, where = np.unique(means[weights > 0] + 0.0, return_inverse=True)
        weights = np.bincount(where, weights[weights > 0]).astype(float)
        self.top = float(means[-1]) if top is None else top
        self.means, self.weights = _condensed(means, weights / weights.sum(), MAX_ATOMS)
        self.key = f"discrete({self.top},{digest(self.means, self.weights)})"
        best_first = self.means[::-1]
        self._nodes = Nodes.of(
            np.log(self.weights[::-1]), best_first, 1 - best_first, self.top - best_first
        )

    def nodes(self, pulls: int, failures: int) -> Nodes:
        return self._nodes


def _condensed(means: Floats, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """At most `most` atoms, from narrow bins."""
    if len(means) <= most:
        return means, weights
    # On this scale a given number of pulls tells means apart equally well everywhere.
    angle = np.arcsin(np.sqrt(means))
    edges = np.linspace(angle[0], angle[-1], most // 2, endpoint=False)
    return paired(means, weights, np.unique(np.searchsorted(angle, edges)))


def paired(means: Floats, weights: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """Each bin of these sorted values becomes the pair that has its first three moments."""
    mass = np.add.reduceat(weights, starts)

    def average(values: Floats) -> Floats:
        return np.add.reduceat(weights * values, starts) / mass

    centre = average(means)
    offset = means - np.repeat(centre, np.diff(starts, append=len(means)))
    variance = np.maximum(average(offset * offset), 1e-200)
    lean = average(offset * offset * offset) / variance / 2
    reach = np.sqrt(lean**2 + variance)
    pairs = np.stack([centre + lean - reach, centre + lean + reach], axis=1)
    shares = np.stack([1 + lean / reach, 1 - lean / reach], axis=1) * mass[:, None] / 2
    return np.clip(pairs[shares > 0], means[0], means[-1]), shares[shares > 0]
