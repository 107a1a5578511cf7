"""One cell's results as they arrive, and the statistics that they come to."""

from copy import copy
from dataclasses import dataclass, field

import numpy as np
lazy from scipy.special import stdtrit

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

    samples: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """What the job's `sample` gave, for all the runs."""

    shortfall: str = ""
    """Says so if the precision was not reached."""

    def __post_init__(self) -> None:
        first = DEFAULT_REPLICATES if self.settings.precision else self.settings.replicates
        self.wanted = range(first if self.method == "simulate" else 0)
        """The runs that are yet to be asked for, or are on their way."""

        self._arrived = 0

    def of(self, subject: Subject) -> Tally:
        """The same results, for a subject that differs only in its name."""
        twin = copy(self)
        twin.subject = subject
        return twin

    def add(self, runs: range, result: Floats) -> None:
        if self.method == "exact":
            self.statistics = dict(zip(self.subject.job.measures, result.tolist(), strict=True))
            return
        if self.samples.shape[1] < self.wanted.stop:
            earlier, self.samples = self.samples, np.empty((len(result), self.wanted.stop))
            self.samples[: len(earlier), : self.wanted.start] = earlier
        self.samples[:, runs.start : runs.stop] = result
        self._arrived += len(runs)
        if self._arrived == self.wanted.stop:
            self._conclude()

    def _conclude(self) -> None:
        """Finish, or ask for more runs. Neither depends on the order in which blocks arrived."""
        count, precision = self._arrived, self.settings.precision
        estimate = self.subject.job.estimate(self.subject.horizon, self.samples)
        regret, stderr = estimate.regret, estimate.stderr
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
        low, high = np.clip([regret - half_width, regret + half_width], *estimate.possible).tolist()
        self.statistics = {
            "regret": regret,
            "replicates": count,
            "stderr": stderr,
            "ci_low": low,
            "ci_high": high,
            **estimate.others,
            **_quantiles(self.samples[-1]),
        }
        if not self.keep_samples:
            self.samples = np.empty((0, 0))


def _quantiles(regrets: Floats) -> dict[str, float]:
    found = np.quantile(regrets, [0.05, 0.5, 0.95]).tolist()
    return dict(zip(("q05", "median", "q95"), found, strict=True))
