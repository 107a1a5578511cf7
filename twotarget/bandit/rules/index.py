"""The highest index, given by a formula of one arm's counts. Ties go to the arm drawn first."""

from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Ints
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.index_formula import Formula
from twotarget.bandit.rules.index_lead import LongLeads
from twotarget.bandit.rules.index_tournament import Tournament
from twotarget.bandit.rules.player import NEVER, Limit, Player
from twotarget.bandit.rules.pool import Pool, UnknownArmsFirst
from twotarget.bandit.world import World


@dataclass(frozen=True)
class Index(Pool):
    formula: Formula
    confidence_bound: bool = False
    """Whether the index is an upper confidence bound on the mean, less 1, as `LongLeads` needs.

    Its terms are then a tangent, which is exact only at the level asked for. It must be concave in
    the level, and its pool may not grow. Other terms are not negative, and hold at every level.
    """

    needs_a_result: bool = True
    """Whether an arm has no index until then, so that each is first pulled once."""

    growth: float | None = None
    """If set, a new arm joins whenever fewer than t to this power have been tried."""

    nanoseconds: float = 10
    """To work out the formula once."""

    @property
    def one_run(self) -> bool:  # type: ignore[override]
        return self.growth is None

    def arrivals(self, arms: int) -> Ints:
        """The pull at which each arm joins the pool."""
        tried = np.arange(arms)
        with np.errstate(over="ignore"):  # Rounding must not carry a whole power down by one.
            due = np.floor(tried ** (1 / (self.growth or 1)) * (1 + 1e-14))
        return np.minimum(due, NEVER).astype(np.int64) + 1

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        from_the_start = 0 if self.needs_a_result else arms
        tournament = Tournament.of(self.formula, self.confidence_bound, arms, from_the_start)
        ranking: Player = LongLeads(tournament) if self.confidence_bound else tournament
        if not self.needs_a_result:
            return ranking
        one_pull = Limit(1, 1) if self.confidence_bound else None
        return UnknownArmsFirst.of(ranking, self.arrivals(arms), one_pull)

    def work(self, world: World, horizon: int) -> Work:
        return Work(horizon, 2 * self.nanoseconds + 8 * self.arms.bit_length())
