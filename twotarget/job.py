"""All that the runner knows of a bandit or a game."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from numpy.random import Generator

from twotarget.arrays import Floats

Method = Literal["exact", "simulate"]


class Preparation(NamedTuple):
    """A slow, deterministic search, done once on behalf of every block of runs."""

    key: str
    """Jobs whose searches have one key share what is found."""

    seconds: float
    find: Callable[[], Floats]
    finish: Callable[[Floats], Job]
    """Gives the job that is left to do."""


class Estimate(NamedTuple):
    """What a cell's runs come to."""

    regret: float
    stderr: float
    possible: tuple[float, float] = (-math.inf, math.inf)
    """The least and the most that the regret could be. Its interval stays within them."""

    others: Mapping[str, float] = {}
    """Further result columns."""


def standard_error(samples: Floats) -> float:
    """Of their mean. It is 0 if they differ only by rounding, and NaN for a single one."""
    if len(samples) < 2:
        return math.nan
    deviation = float(samples.std(ddof=1))
    return deviation / math.sqrt(len(samples)) if deviation > 1e-14 * abs(samples).max() else 0.0


class Job:
    """One policy facing one problem, ready to be measured at one horizon or several.

    What a job returns for a horizon must not depend on which others are asked for with it. Its
    costs are formulas and never measurements, because blocks of runs follow from them.
    """

    @property
    def measures(self) -> tuple[str, ...]:
        """The result columns that `exact` fills, regret first."""
        return ("regret",)

    def preparation(self, horizon: int) -> Preparation | None:
        """What has to be done first, for this horizon and any shorter."""
        return None

    def obstacle(self, method: Method, horizon: int) -> str | None:
        """Why the method cannot serve this horizon, or None if it can. Quick to answer."""
        raise NotImplementedError

    def seconds(self, method: Method, horizon: int) -> float:
        """The rough cost of the exact answer, or of one run."""
        raise NotImplementedError

    def block_seconds(self, horizon: int) -> tuple[float, float]:
        """What sets the size of a block: the cost of each run, and that of the block itself."""
        return self.seconds("simulate", horizon), 0

    def exact(self, horizons: Sequence[int]) -> Floats:
        """Expectations, indexed by horizon and measure."""
        raise NotImplementedError

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        """Independent runs, indexed by horizon, then by what was recorded, then by run.

        The first record is the pseudo-regret, and the last is the regret with all the luck of the
        rewards. Any between them are for `estimate`.
        """
        raise NotImplementedError

    def estimate(self, horizon: int, runs: Floats) -> Estimate:
        """From what `sample` gave for this horizon."""
        return Estimate(float(runs[0].mean()), standard_error(runs[0]))

    def columns(self, horizon: int, regret: float) -> dict[str, Any]:
        """The result columns that follow from the regret."""
        return {}

    def findings(self) -> dict[str, object]:
        """What the job worked out that the config does not say, for the manifest."""
        return {}
