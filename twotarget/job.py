"""All that the runner knows of a bandit or a game."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from numpy.random import Generator

from twotarget.arrays import Floats

Method = Literal["exact", "simulate"]


class Job:
    """One policy facing one problem, ready to be measured at one horizon or several.

    What a job returns for a horizon must not depend on which others are asked for with it.
    """

    measures: ClassVar[tuple[str, ...]] = ("regret",)
    """The result columns that `exact` and `sample` fill, regret first."""

    @property
    def preparation_seconds(self) -> float:
        """The rough cost of `prepare`, or 0 if the job is ready as it is."""
        return 0

    def obstacle(self, method: Method, horizon: int) -> str | None:
        """Why the method cannot serve this horizon, or None if it can. Quick to answer."""
        raise NotImplementedError

    def seconds(self, method: Method, horizon: int) -> float:
        """The rough cost of the exact answer or of one run: a formula, never a measurement."""
        raise NotImplementedError

    def overhead(self, horizon: int) -> float:
        """The rough seconds that a block of runs costs however few they are."""
        return 0

    def exact(self, horizons: Sequence[int]) -> Floats:
        """Expectations, indexed by horizon and measure."""
        raise NotImplementedError

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        """Independent runs, indexed by horizon, measure and run."""
        raise NotImplementedError

    def prepare(self) -> Floats:
        """Do a slow, deterministic search once, on behalf of every block of runs."""
        raise NotImplementedError

    def prepared(self, found: Floats) -> "Job":
        """The job that is left to do, given what `prepare` found."""
        raise NotImplementedError

    def columns(self, horizon: int, regret: float) -> dict[str, float]:
        """The result columns that follow from the regret."""
        return {}

    def findings(self) -> dict[str, object]:
        """What the job worked out that the config does not say, for the manifest."""
        return {}
