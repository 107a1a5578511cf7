"""One cell's results as they arrive, and the statistics that they come to."""

import math
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from twotarget.arrays import Floats
from twotarget.config.settings import DEFAULT_REPLICATES, Settings
from twotarget.job import Method
from twotarget.plan.problem import Subject
from twotarget.running.tasks import blocks, largest_block


@dataclass
class Tally:
    subject: Subject
    method: Method
    settings: Settings
    keep_samples: bool

    statistics: dict[str, float] = field(default_factory=dict)
    """Empty until the cell is finished."""

    samples: Floats = field(default_factory=lambda: np.empty((2, 0)))
    """Each run's regret as it met it, which gives the quantiles, and then without reward noise."""

    shortfall: str = ""
    """Says so if the precision was not reached."""

    def __post_init__(self) -> None:
        first = DEFAULT_REPLICATES if self.settings.precision else self.settings.replicates
        self.wanted = range(first if self.method == "simulate" else 0)
        """The runs that are yet to be asked for, or are on their way."""

        self._arrived = 0
        self._sums: dict[int, Floats] = {}

    def of(self, subject: Subject) -> "Tally":
        """The same results, for a subject that differs only in its name."""
        twin = copy(self)
        twin.subject = subject
        return twin

    def add(self, runs: range, result: Floats) -> None:
        if self.method == "exact":
            self.statistics = dict(zip(self.subject.job.measures, result.tolist(), strict=True))
            return
        if self.samples.shape[1] < self.wanted.stop:
            earlier, self.samples = self.samples, np.empty((2, self.wanted.stop))
            self.samples[:, : self.wanted.start] = earlier
        self.samples[:, runs.start : runs.stop] = result[-1], result[0]
        self._sums[runs.start] = result[:-1].sum(axis=1)
        self._arrived += len(runs)
        if self._arrived == self.wanted.stop:
            self._conclude()

    def _conclude(self) -> None:
        """Finish, or ask for more runs. Neither depends on the order in which blocks arrived."""
        from scipy.special import stdtrit

        count, precision = self._arrived, self.settings.precision
        means = np.sum([self._sums[start] for start in sorted(self._sums)], axis=0) / count
        regret = float(means[0])
        stderr = float(self.samples[1].std(ddof=1)) / math.sqrt(count) if count > 1 else math.nan
        half_width = float(stdtrit(count - 1, 0.975)) * stderr
        if precision and half_width > max(precision * abs(regret), 1e-12):  # Less is rounding.
            reached = half_width / max(abs(regret), 1e-300)
            if count < (most := self.settings.replicates):
                needed = count * min(reached / precision, 4) ** 2
                ends = (block.stop for block in blocks(largest_block(self.subject), count, most))
                self.wanted = range(count, next((end for end in ends if end >= needed), most))
                return
            self.shortfall = (
                f"precision {precision:g} was not reached for {self.subject}: "
                f"it is {reached:.2g} after the limit of {count:,} runs"
            )
        self.statistics = dict(zip(self.subject.job.measures, means.tolist(), strict=False)) | {
            "replicates": count,
            "stderr": stderr,
            "ci_low": regret - half_width,
            "ci_high": regret + half_width,
            **_quantiles(self.samples[0]),
        }
        if not self.keep_samples:
            self.samples = np.empty((2, 0))


def _quantiles(regrets: Floats) -> dict[str, float]:
    found = np.quantile(regrets, [0.05, 0.5, 0.95]).tolist()
    return dict(zip(("q05", "median", "q95"), found, strict=True))
