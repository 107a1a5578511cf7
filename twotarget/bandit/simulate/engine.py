"""What an engine is given, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.world import World
from twotarget.limits import MAX_HORIZON_BY_PULLS, past_limit, too_many_draws


class Played(NamedTuple):
    """By run."""

    totals: Floats
    """For each horizon, the columns that `run.py` names."""

    floors: Floats
    reached_floors: Floats
    """The least chance of failure of any arm that exists, and of any within the rule's reach."""


class Effort(NamedTuple):
    """About what one run takes."""

    draws: float
    seconds: float
    overhead: float = 0
    """The seconds that a block of runs costs however few they are."""


@dataclass(frozen=True)
class Engine[Kind: Rule]:
    """Plays a rule in a world."""

    rule: Kind
    world: World
    prior: tuple[float, float]
    """What guides the rule once the arms run out."""

    shared: bool
    """Whether the runs serve several horizons, and so must not depend on which."""

    max_horizon: ClassVar[int] = MAX_HORIZON_BY_PULLS

    def serves(self) -> bool:
        """Whether this engine is for this rule, which may be of any kind, in this world."""
        raise NotImplementedError

    def effort(self, horizon: int) -> Effort:
        raise NotImplementedError

    def obstacle(self, horizon: int) -> str | None:
        too_long = past_limit(horizon, self.max_horizon, "this policy's simulation")
        return too_long or too_many_draws(self.effort(horizon).draws)

    @property
    def reach(self) -> int | None:
        """How many arms the rule could play, unless they are endless."""
        return self.world.supply

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        """`times` rise, and end in an extra NEVER."""
        raise NotImplementedError

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        """Indexed by horizon, then by the fields of `estimate.Runs` and realised regret."""
        times = np.array([*sorted(horizons), NEVER])
        totals, floors, bests = self.play(times, rng, size)
        regret, arms, failures = totals.transpose(2, 1, 0)
        pulls, floor = times[:-1, None], self.world.floor
        gaps = [pulls * (floors - floor), pulls * (bests - floor)] if self.reach else []
        rows = np.stack([regret, arms, *gaps, failures - pulls * floors], axis=1)
        return rows[np.searchsorted(times, horizons)]

    def drawn(
        self, rng: Generator, size: int, needed: int, play: Callable[[Floats, Floats], Floats]
    ) -> Played:
        """Draw arms for as many runs at a time as fit in memory, and have them played."""
        most, parts = 16 * (2**14 // (self.world.supply or needed or 1)) or 1, []
        for done in range(0, size, most):
            pools, floors = self.world.arms(rng, min(most, size - done), needed)
            bests = pools[:, : self.reach].min(axis=1, initial=1)
            parts.append((play(pools, floors), floors, bests))
        return Played(*map(np.concatenate, zip(*parts, strict=True)))
