"""Three rules, each written in the quick way and in the plain way."""

import math

import numpy as np

import twotarget


@twotarget.index("ucb-index")
def ucb_index(successes, pulls, time, c: float = 0.1) -> float:
    return successes / pulls + math.sqrt(c * math.log(time) / pulls)


@twotarget.policy("ucb-class")
class UcbClass:
    def __init__(self, arms: int, c: float = 0.1):
        self.c, self.time, (self.wins, self.pulls) = c, 0, np.zeros((2, arms))

    def select(self):
        self.time = self.time + 1
        if self.time <= len(self.pulls):
            self.arm = self.time - 1
        else:
            bonus = np.sqrt(self.c * math.log(self.time) / self.pulls)
            self.arm = int(np.argmax(self.wins / self.pulls + bonus))
        return self.arm

    def update(self, reward):
        self.wins[self.arm] += reward
        self.pulls[self.arm] += 1


class TwoTargets:
    def __init__(self, horizon: int):
        self.targets = {1: int((horizon / 2) ** (1 / 3)), 3: int(3 * (horizon / 2) ** 0.5)}
        self.arm = self.successes = self.failures = 0

    def select(self):
        return self.arm

    def fail(self):
        self.failures += 1
        if self.successes < self.targets.get(self.failures, 0):
            self.arm, self.successes, self.failures = self.arm + 1, 0, 0


@twotarget.policy("by-update")
class ByUpdate(TwoTargets):
    def update(self, reward):
        if reward:
            self.successes += 1
        else:
            self.fail()


@twotarget.policy("by-streak")
class ByStreak(TwoTargets):
    def streak(self, successes):
        self.successes += successes
        self.fail()


@twotarget.selector("shrunk-selector")
def shrunk_selector(successes, failures, weight: float = 2.0) -> int:
    mean = (successes.sum() + 1) / (successes.sum() + failures.sum() + 2)
    return np.argmax((successes + weight * mean) / (successes + failures + weight))


@twotarget.policy("shrunk-class")
class ShrunkClass:
    def __init__(self, arms: int):
        self.successes, self.failures = np.zeros((2, arms))

    def select(self):
        self.arm = int(shrunk_selector(self.successes, self.failures))
        return self.arm

    def update(self, reward):
        (self.successes if reward else self.failures)[self.arm] += 1
