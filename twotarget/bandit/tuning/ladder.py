"""The schedule to use at time t, when nobody knows how long the run will be.

Value an arm's t-th pull at (1 − 1/H)^t, and find the schedule at which a new arm is worth just what
a drop costs. If regret grows as t^e, time t gets the schedule for H = t/e.
"""

import math

import numpy as np

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.tuning.lattice import ROUGH, Prices, Solution, balance, stages

RUNGS = 2
"""Values of H that are solved for each doubling. Those between are interpolated."""

LEAST_EXPONENT = 0.25
"""With an atom at the top, regret stops growing, and H would be endless."""


class Ladder:
    """Solves for longer and longer H as it is asked, each from the one before."""

    def __init__(self, reservoir: Reservoir) -> None:
        self._reservoir = sketch(reservoir)
        self._rungs: list[Solution] = []

    def __call__(self, time: int) -> Schedule:
        if self._reservoir.mean_gap() < 1e-15:
            return Schedule([])
        exponent = math.log(self._value(4 * time) / self._value(time), 4)
        lower, upper, share = self._around(time / min(max(exponent, LEAST_EXPONENT), 1))
        # No arm is older than the run, nor so far ahead that its targets matter yet.
        count = int(np.searchsorted(lower.times[:-1], 1.1 * time + 2))
        boundary = (1 - share) * lower.boundary[:count] + share * upper.boundary[:count]
        return Solution(0, lower.times[:count], boundary).schedule()

    def _value(self, lifetime: float) -> float:
        lower, upper, share = self._around(lifetime)
        return lower.value ** (1 - share) * upper.value**share

    def _around(self, lifetime: float) -> tuple[Solution, Solution, float]:
        """The rungs on either side, and a share of the way between them that is never 0 or 1."""
        place = RUNGS * math.log2(max(lifetime, 2) / 2) + 1e-9
        while len(self._rungs) < int(place) + 2:
            self._climb()
        return self._rungs[int(place)], self._rungs[int(place) + 1], place % 1

    def _climb(self) -> None:
        lifetime, values = 2 * 2 ** (len(self._rungs) / RUNGS), [r.value for r in self._rungs[-2:]]
        guess = values[1] ** 2 / values[0] if len(values) == 2 else math.inf
        times = stages(math.ceil(6 * lifetime), ROUGH)
        prices = Prices.discounted(times, lifetime)
        self._rungs.append(balance(self._reservoir, times, prices, guess, 1e-3))
