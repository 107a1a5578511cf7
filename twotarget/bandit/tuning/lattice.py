"""One arm's stopping problem on a lattice that grows with the logarithm of the horizon."""

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.tuning.stopping import sweep


class Lattice:
    """States are an arm's pulls and its count of the rarer outcome, up to `cap`.

    An arm that reaches the cap is judged once and for all. The first 8·cap pulls are taken singly,
    and later ones in strides so short that even an arm at the cap seldom sees a rare outcome.
    """

    def __init__(self, reservoir: Reservoir, horizon: int, cap: int, failures_rare: bool) -> None:
        self.horizon, self.cap, self.failures_rare = horizon, min(cap, horizon), failures_rare
        top = reservoir.top
        self._gap_line = (top - 1, 1.0) if failures_rare else (top, -1.0)
        self._segments: list[tuple[Ints, int, Floats]] = []
        start = 0
        while start < horizon:
            stride = 1 << max(0, (start // (4 * cap)).bit_length() - 1)
            end = min(start + stride * min(max(start, 1), cap // 2), horizon)
            times = np.arange(start, end, stride)[::-1].copy()
            rare = np.arange(min(self.cap + len(times), times[0] + 1))
            failures = rare if failures_rare else times[0] - rare
            gaps = reservoir.expected_gap(np.full_like(rare, times[0]), failures)
            rates = gaps + (1 - top) if failures_rare else np.maximum(top - gaps, 0)
            self._segments.insert(0, (times, stride, rates))
            start = end
        self.times = np.concatenate([times for times, _, _ in self._segments])
        """The pulls after which the arm is judged, from last to first."""

    def solve(self, left: Floats, drop: Floats) -> tuple[float, Schedule]:
        """A new arm's least regret and the schedule that gets it.

        At each of `times`, keeping the arm costs `left` times its gap, and a drop costs `drop`.
        """
        prices = np.column_stack([np.diff(left, prepend=0), left, drop])
        prices[-1, 2] = np.inf  # A new arm must be pulled.
        cost, counts, done = np.zeros(self.cap + 1), [], 0
        for times, stride, rates in self._segments:
            part = slice(done, done := done + len(times))
            counts.append(sweep(cost, rates, times, stride, prices[part], *self._gap_line))
        dropped = np.concatenate(counts)
        # At each time, the best state that is dropped is one success short of a target.
        if self.failures_rare:
            failures = np.minimum(self.cap, self.times + 1) - dropped
        else:
            failures = self.times + 1 - dropped
        tested = (dropped > 0) & (failures > 0)
        schedule = Schedule.of(failures[tested], (self.times + 1 - failures)[tested])
        return float(cost[0]), schedule
