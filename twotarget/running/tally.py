"""One cell's results as they arrive, and the statistics that they come to."""

import math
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

    samples: Floats = field(default_factory=lambda: np.empty(0))
    """Each run's regret."""

    def __post_init__(self) -> None:
        self.largest_block = largest_block(self.subject) if self.method == "simulate" else 0
        self.wanted = range(
            DEFAULT_REPLICATES if self.settings.precision else self.settings.replicates
        )
        """The runs that are yet to be asked for, or are on their way."""

        self._arrived = 0
        self._sums: dict[int, Floats] = {}

    def add(self, runs: range, result: Floats) -> None:
        measures = self.subject.job.measures
        if self.method == "exact":
            self.statistics = dict(zip(measures, result.tolist(), strict=True))
            return
        if len(self.samples) < self.wanted.stop:
            self.samples = np.append(self.samples, np.empty(len(self.wanted)))
        self.samples[runs.start : runs.stop] = result[0]
        self._sums[runs.start] = result.sum(axis=1)
        self._arrived += len(runs)
        if self._arrived == self.wanted.stop:
            self._conclude()

    def _conclude(self) -> None:
        """Finish, or ask for more runs. Neither depends on the order in which blocks arrived."""
        from scipy.special import stdtrit

        count, precision = self._arrived, self.settings.precision
        means = np.sum([self._sums[start] for start in sorted(self._sums)], axis=0) / count
        regret = float(means[0])
        stderr = float(self.samples.std(ddof=1)) / math.sqrt(count) if count > 1 else math.nan
        half_width = float(stdtrit(count - 1, 0.975)) * stderr
        if precision and half_width > precision * abs(regret) and count < self.settings.replicates:
            shortfall = min(half_width / max(precision * abs(regret), 1e-300), 4) ** 2
            ahead = blocks(self.largest_block, count, self.settings.replicates)
            enough = (block.stop for block in ahead if block.stop >= count * shortfall)
            self.wanted = range(count, next(enough, self.settings.replicates))
            return
        q05, median, q95 = np.quantile(self.samples, [0.05, 0.5, 0.95]).tolist()
        self.statistics = dict(zip(self.subject.job.measures, means.tolist(), strict=True)) | {
            "replicates": count,
            "stderr": stderr,
            "ci_low": regret - half_width,
            "ci_high": regret + half_width,
            "q05": q05,
            "median": median,
            "q95": q95,
        }
        if not self.keep_samples:
            self.samples = np.empty(0)
