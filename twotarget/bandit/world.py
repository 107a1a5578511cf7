"""What a rule plays in."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir


class Gaps(NamedTuple):
    """A law of θ* − θ."""

    gaps: Floats
    chances: Floats

    @property
    def mean(self) -> float:
        return float((self.gaps * self.chances).sum())


@dataclass(frozen=True)
class World:
    """Regret is against the best arm that exists, which is θ* if the supply is endless."""

    reservoir: Reservoir
    supply: int | None = None
    """How many arms exist."""

    batch: int = 1
    """Results become known after this many pulls, twice as many, and so on."""

    listed: bool = False
    """Whether the arms are the reservoir's `listed` means, in random order, rather than draws."""

    @property
    def key(self) -> str:
        """Equal just for worlds that behave alike."""
        supply = f"all {self.supply}" if self.listed else self.supply
        return f"{self.reservoir.key} supply={supply} batch={self.batch}"

    @property
    def plain(self) -> bool:
        """As in the paper: arms never run out, and results come at once."""
        return self.supply is None and self.batch == 1

    def arms(self, rng: Generator, runs: int, needed: int = 0) -> tuple[Floats, Floats]:
        """Each run's chances of failure, and the chance that its regret is measured against.

        A finite supply is drawn whole. Of an endless one, only the arms `needed` are.
        """
        if self.listed:
            chances = rng.permuted(np.tile(1 - self.reservoir.listed, (runs, 1)), axis=1)
        else:
            size = self.supply or needed
            chances = self.reservoir.draw(rng, runs * size).reshape(runs, size)
        return chances, chances.min(axis=1) if self.supply else np.full(runs, self.floor)

    @property
    def floor(self) -> float:
        """The least chance of failure, 1 − θ*."""
        return 1 - self.reservoir.top

    def shortfall(self, arms: int | None) -> float:
        """E[θ* − the best of the first so many arms], which is 0 for endlessly many."""
        return self.best_of(arms).mean if arms else 0.0

    def best_of(self, arms: int) -> Gaps:
        """The law of the best among the first so many arms."""
        return _best_of(self.reservoir, arms, self.listed)


@lru_cache(maxsize=64)
def _best_of(reservoir: Reservoir, arms: int, listed: bool) -> Gaps:
    """From the chances that the arms all miss the best mean, the best two, and so on."""
    if listed:
        gaps = reservoir.top - reservoir.listed[::-1]
        missed = np.cumprod(np.maximum(1 - arms / np.arange(len(gaps), 1, -1), 0))
    else:
        nodes = reservoir.finest()
        above = np.minimum(np.cumsum(np.exp(nodes.log_weight[:-1])), 1 - 1e-16)
        gaps, missed = nodes.gap, np.exp(arms * np.log1p(-above))
    return Gaps(gaps, -np.diff(missed, prepend=1, append=0))
