"""The schedule to use at time t, when nobody knows how long the run will be.

Discount an arm's pulls by 1 − 1/H each, and find the schedule at which a new arm breaks even. H is
the effective horizon. If regret grows as t^e, time t gets the schedule for H = t/e.
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping.backward import Costs
from twotarget.bandit.stopping.grid import stages
from twotarget.bandit.stopping.solver import ROUGH, Solution, all_alike, break_even, schedule_of

RUNGS = 2
"""Values of H that are solved for each doubling, from H = 2. Those between are interpolated."""

LEAST_EXPONENT = 0.25
"""With an atom at the top, regret stops growing, and H would be endless. Chosen by trial."""

FOLLOWED = 6
"""An arm is followed for so many times H pulls. Later ones count for e^−6 of the whole."""


class Between(NamedTuple):
    """An effective horizon, as a share of the way from one solved rung to the next."""

    lower: Solution
    upper: Solution
    share: float
    """Never quite 0 or 1, since a boundary may be infinite and 0·∞ is undefined."""


class Ladder:
    """Solves for longer and longer H as it is asked, each from the one before."""

    def __init__(self, reservoir: Reservoir) -> None:
        self._reservoir = sketch(reservoir)
        self._rungs: list[Solution] = []

    def __call__(self, time: int) -> Schedule:
        if all_alike(self._reservoir):
            return Schedule([])
        exponent = math.log(self._regret(4 * time) / self._regret(time), 4)
        lower, upper, share = self._between(time / min(max(exponent, LEAST_EXPONENT), 1))
        # No arm is older than the run, and the schedule is replaced before that is a tenth longer.
        count = int(np.searchsorted(lower.times[:-1], 1.1 * time + 2))
        boundary = (1 - share) * lower.boundary[:count] + share * upper.boundary[:count]
        return schedule_of(lower.times[:count], boundary)

    def _regret(self, effective_horizon: float) -> float:
        """The least discounted regret, which is what a drop costs."""
        lower, upper, share = self._between(effective_horizon)
        return lower.cost ** (1 - share) * upper.cost**share

    def _between(self, effective_horizon: float) -> Between:
        place = RUNGS * math.log2(max(effective_horizon, 2) / 2) + 1e-9
        while len(self._rungs) < int(place) + 2:
            self._solve_next()
        return Between(self._rungs[int(place)], self._rungs[int(place) + 1], place % 1)

    def _solve_next(self) -> None:
        effective_horizon, guess = 2 * 2 ** (len(self._rungs) / RUNGS), math.inf
        if len(self._rungs) >= 2:  # The cost should grow by the same factor as it last did.
            before, last = self._rungs[-2:]
            guess = last.cost**2 / before.cost
        times = stages(math.ceil(FOLLOWED * effective_horizon), ROUGH.growth)
        costs = Costs.discounted(times, effective_horizon)
        self._rungs.append(break_even(self._reservoir, times, costs, ROUGH, guess))
