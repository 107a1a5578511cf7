"""Find the least of many noisy means, spending few runs on those that soon fall behind."""

import numpy as np

from twotarget.arrays import Floats

ROUNDS = 3
GROWTH = 4


class Race:
    """After each round a quarter are kept, and their runs are brought to four times as many.

    The winner's mean flatters it, so it has to be measured again on fresh runs.
    """

    def __init__(self, candidates: int, runs: int) -> None:
        self.left = np.arange(candidates)
        self.runs = range(runs)
        """The runs that each candidate that is left needs next."""

        self._sums, self._round = np.zeros(candidates), 1

    @property
    def over(self) -> bool:
        return len(self.left) == 1

    @property
    def winner(self) -> int:
        return int(self.left[0])

    def record(self, means: Floats, certain: bool = False) -> None:
        """Take in each remaining candidate's mean over `runs`. `certain` means decide at once."""
        self._sums[self.left] += means * len(self.runs)
        # A few always get to the last round, since the first is too short to pick just one.
        kept = 1 if certain or self._round == ROUNDS else max(-(-len(self.left) // GROWTH), 3)
        self.left = self.left[np.argsort(self._sums[self.left], kind="stable")[:kept]]
        self.runs, self._round = range(self.runs.stop, GROWTH * self.runs.stop), self._round + 1
