"""Where the outcomes come from, and the search for the worst outcome probabilities."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.games.classify import Classification
from twotarget.race import Race

MAX_PAIRS = 8


class Opponent(NamedTuple):
    """Either outcome probabilities or a fixed sequence of outcomes. The other array is empty."""

    probabilities: Floats
    """By outcome and run, so that runs side by side can face different ones."""

    sequence: Ints

    @classmethod
    def random(cls, probabilities: Floats) -> Opponent:
        return cls(probabilities[:, None] / probabilities.sum(), np.empty(0, np.uint8))

    @classmethod
    def fixed(cls, sequence: Ints) -> Opponent:
        return cls(np.empty((0, 1)), sequence.astype(np.uint8))

    def regrets(self, loss: Floats, actions: Ints, tally: Ints) -> Floats:
        """Each run's regret, or pseudo-regret, from its rounds by one of `actions` and outcome."""
        if len(self.sequence):
            best = np.einsum("ci,ir->cr", loss, tally.sum(axis=0)).min(axis=0)
            return np.einsum("ci,cir->r", loss[actions], tally) - best
        means = np.einsum("ci,ir->cr", loss, self.probabilities)
        return ((means - means.min(axis=0))[actions] * tally.sum(axis=1)).sum(axis=0)


def grid(found: Classification, horizon: int) -> Floats:
    """Candidates for the worst probabilities.

    They are the constant outcomes and, for up to eight pairs of neighbours, the points on the way
    from the pair's shared face to the outcome at which either one loses most to the other. Those
    lie at 2^(−j/2) of the way, for j = 1, 2, … down to 1/√n. The hard pairs go first.
    """
    vertices = np.eye(found.game.outcomes)
    shares = 2 ** (-np.arange(1, math.log2(horizon) + 1) / 2)[:, None]
    points = [vertices]
    for pair, _ in sorted(found.pairs, key=lambda item: item[1] == "easy")[:MAX_PAIRS]:
        difference = found.game.loss[pair.a] - found.game.loss[pair.b]
        for outcome in (difference.argmax(), difference.argmin()):
            points.append(pair.centre + shares * (vertices[outcome] - pair.centre))
    return np.vstack(points)


def search_runs(candidates: Floats, run_seconds: float) -> int:
    """Runs for each candidate in the search's first round. Costly runs are fewer."""
    return min(max(int(0.3 / (run_seconds * len(candidates))), 2), 64)


def worst(candidates: Floats, runs: int, play: Callable[[Opponent], Floats]) -> Floats:
    """The candidate that gives the most regret, by a race that opens with so many runs."""
    race = Race(len(candidates), runs)
    while not race.over:
        each_run = np.repeat(candidates[race.left], len(race.runs), axis=0).T
        regrets = play(Opponent(each_run, np.empty(0, np.uint8)))
        race.record(-regrets.reshape(len(race.left), -1).mean(axis=1))
    return candidates[race.winner]
