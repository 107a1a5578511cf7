"""Weighted values of θ: the atoms of a discrete reservoir, or a quadrature rule for any other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Bools, Floats, Ints

Sampler = Callable[[Generator, Ints], Floats]
"""Draws a chance of failure for each record, given by its place in a list."""

TINY = 1e-250
"""Stands for a probability of 0, so that logarithms stay finite and no formula needs a case."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """Values of θ from best to worst. θ, 1 − θ and θ* − θ can each be tiny, so all are held."""

    log_weight: Floats
    log_success: Floats
    log_failure: Floats
    failure: Floats
    gap: Floats
    """θ* − θ, the regret of one pull."""

    @classmethod
    def of(cls, log_weight: Floats, success: Floats, failure: Floats, gap: Floats) -> Nodes:
        """Take each logarithm from whichever of θ and 1 − θ holds more digits."""

        def log(p: Floats, complement: Floats) -> Floats:
            near_one = np.log1p(-np.clip(complement, TINY, 0.5))
            return np.where(p > 0.5, near_one, np.log(np.maximum(p, TINY)))

        log_weight = log_weight - log_weight.max()
        log_weight -= np.log(np.exp(log_weight).sum())
        return cls(log_weight, log(success, failure), log(failure, success), failure, gap)

    def __len__(self) -> int:
        return len(self.gap)

    def mean(self, values: Floats | Bools) -> float:
        # Not a dot product: BLAS rounds differently on different numbers of threads.
        return float((np.exp(self.log_weight) * values).sum())

    def log_joint(self, successes: float, failures: float) -> Floats:
        """ln P(this node, and a given sequence of so many successes and failures)."""
        return self.log_weight + successes * self.log_success + failures * self.log_failure

    def condition(self, successes: Ints, failures: Ints) -> tuple[Floats, Floats]:
        """ln P(a given sequence), and the expected gap after it. Quick if neighbours are alike."""
        log_chance, gap = np.empty((2, len(successes)))
        for part, near, joint, log_scale in self._joints(successes, failures):
            total = joint.sum(axis=1)
            log_chance[part] = log_scale + np.log(total)
            gap[part] = np.einsum("ij,j->i", joint, self.gap[near]) / total
        return log_chance, gap

    def sampler(self, successes: Ints, failures: Ints) -> Sampler:
        """One table for all the records, in which record i's law runs from i to i + 1."""
        ends, chances = [], []
        for part, near, joint, _ in self._joints(successes, failures):
            likely = joint > 1e-14
            cumulative = np.cumsum(joint * likely, axis=1)
            cumulative /= cumulative[:, -1:]
            ends.append((cumulative + np.arange(len(successes))[part, None])[likely])
            chances.append(np.broadcast_to(self.failure[near], joint.shape)[likely])
        table, failure = np.concatenate(ends)[:-1], np.concatenate(chances)
        return lambda rng, records: failure[
            np.searchsorted(table, records + rng.random(len(records)), side="right")
        ]

    def _joints(
        self, successes: Ints, failures: Ints
    ) -> Iterator[tuple[slice, slice, Floats, Floats]]:
        """Some records, the nodes that matter to them, their scaled joint chances and scales."""
        counts = np.array([successes, failures, np.ones(len(failures))])
        for start in range(0, len(successes), 256):
            part = slice(start, start + 256)
            s, f = successes[part], failures[part]
            # The posterior moves monotonely with both counts, so two corners bound what matters.
            best = self._likely(float(s.max()), float(f.min()))
            worst = self._likely(float(s.min()), float(f.max()))
            near = slice(best[0], worst[-1] + 1)
            joint = np.einsum("ki,kj->ij", counts[:, part], self._logs[:, near])
            peak = joint.max(axis=1)
            joint -= peak[:, None]
            # Results that underflow are many times slower, so those are made 0 in another way.
            np.exp(np.maximum(joint, -600, out=joint), out=joint)
            joint -= np.exp(-600.0)
            yield part, near, joint, peak

    @cached_property
    def _logs(self) -> Floats:
        return np.array([self.log_success, self.log_failure, self.log_weight])

    def _likely(self, successes: float, failures: float) -> Ints:
        joint = self.log_joint(successes, failures)
        return np.flatnonzero(joint >= joint.max() - 45)
