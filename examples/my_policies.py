import math

import numpy as np

import twotarget


@twotarget.index("my-ucb")
def my_ucb(successes, pulls, time, c: float = 0.1) -> float:
    """A bonus that shrinks as an arm's failures get rare."""
    failures = pulls - successes
    return successes / pulls + math.sqrt(c * math.log(time) * (failures + 1)) / pulls


@twotarget.selector("shrunk-greedy")
def shrunk_greedy(successes, failures, weight: float = 2.0) -> int:
    """The best mean, once each is shrunk towards a hopeful mean of all the arms."""
    mean = (successes.sum() + 1) / (successes.sum() + failures.sum() + 2)
    return np.argmax((successes + weight * math.sqrt(mean)) / (successes + failures + weight))


@twotarget.policy("three-target")
def three_target(horizon: int, tail: twotarget.Tail, m: int = 3) -> twotarget.Schedule:
    """two-target, with one more test at failure 4m."""
    x = tail.alpha * horizon / (tail.beta + 1)
    first = twotarget.floor_root(x, tail.beta + 2)
    scale = twotarget.floor_root(x, tail.beta + 1)
    return twotarget.Schedule({1: first, m: m * scale // 2, 4 * m: 4 * m * scale})


@twotarget.policy("rising-run")
def rising_run(time: int) -> twotarget.Schedule:
    """Keep an arm while it has √t successes for each failure, as of failure 1, 2, 4, 8, …"""
    return twotarget.Schedule({2**k: 2**k * math.isqrt(time) for k in range(20)})


@twotarget.policy("growing-patience")
class GrowingPatience:
    """Leave the i-th arm after i failures in a row."""

    def __init__(self, extra: int = 0):
        self.extra, self.arm, self.in_a_row = extra, 0, 0

    def select(self) -> int:
        return self.arm

    def streak(self, successes: int) -> None:
        self.in_a_row = 1 if successes else self.in_a_row + 1
        if self.in_a_row == self.arm + 1 + self.extra:
            self.arm, self.in_a_row = self.arm + 1, 0
