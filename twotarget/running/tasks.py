"""The units of work that go to a worker or come from the cache."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from twotarget.arrays import Floats
from twotarget.config.settings import DEFAULT_REPLICATES
from twotarget.errors import RunError, users_code
from twotarget.job import Method, Preparation
from twotarget.plan.problem import Subject

BLOCK_SECONDS = 0.5
BLOCK_SIZES = (1, 5, 25, 125, 1000, 8000, 32000)


def largest_block(subject: Subject) -> int:
    """It follows from the subject alone, so that no row depends on how or where it was run."""
    each, overhead = subject.job.block_seconds(subject.horizon)
    fitting = max(max(BLOCK_SECONDS, 10 * overhead) / each, 1)
    return max(size for size in BLOCK_SIZES if size <= fitting)


def blocks(largest: int, first: int, last: int) -> Iterator[range]:
    """The runs of each block from run `first` up to run `last`.

    Blocks end at the multiples of `largest`, and at the default number of replicates.
    """
    while first < last:
        end = first - first % largest + largest
        yield (
            block := range(
                first, min(end, last, DEFAULT_REPLICATES if first < DEFAULT_REPLICATES else last)
            )
        )
        first = block.stop


@dataclass(frozen=True)
class Task:
    """A job's search, its exact values or one block of its runs."""

    subject: Subject
    step: Method | Literal["prepare"]
    horizons: tuple[int, ...]
    seed: int = 0
    runs: range = range(0)
    racing: bool = False
    """Whether the runs only choose among settings. All get the same seeds, and no row does."""

    @property
    def seconds(self) -> float:
        job, horizon = self.subject.job, max(self.horizons)
        if self.step == "prepare":
            return self._preparation.seconds
        if self.step == "exact":
            return 1e-3 + job.seconds("exact", horizon)
        overhead = job.block_seconds(horizon)[1] * -(-len(self.runs) // largest_block(self.subject))
        return 1e-3 + overhead + job.seconds("simulate", horizon) * len(self.runs)

    @property
    def _preparation(self) -> Preparation:
        step = self.subject.job.preparation(self.subject.horizon)
        assert step
        return step

    def name(self, horizon: int) -> str | None:
        """Everything that the result for one horizon depends on, but this package's own code."""
        if self.subject.code is None:
            return None
        if self.step == "prepare":
            return f"{self._preparation.key} {horizon}"
        seed_key = f"{self.seed} {self.runs} {self.racing}"
        return f"{self.subject.key} {self.subject.code} {self.step} {horizon} {seed_key}"

    def perform(self) -> list[Floats]:
        """One array for each horizon."""
        job = self.subject.job
        with users_code(lambda cause: RunError(f"{self.subject} failed: {cause}")):
            if self.step == "prepare":
                return [self._preparation.find()]
            if self.step == "exact":
                return list(job.exact(self.horizons))
            stream = "race" if self.racing else self.subject.key
            content = hashlib.sha256(f"{self.seed} {self.runs.start} {stream}".encode())
            rng = np.random.default_rng(int.from_bytes(content.digest()))
            return list(job.sample(self.horizons, rng, len(self.runs)))
