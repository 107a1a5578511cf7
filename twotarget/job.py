"""All that the runner knows of a bandit or a game."""

from collections.abc import Callable, Sequence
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
    finish: Callable[[Floats], "Job"]
    """Gives the job that is left to do."""


class Job:
    """One policy facing one problem, ready to be measured at one horizon or several.

    What a job returns for a horizon must not depend on which others are asked for with it. Its
    costs are formulas and never measurements, because blocks of runs follow from them.
    """

    @property
    def measures(self) -> tuple[str, ...]:
        """The result columns that `exact` and `sample` fill, as far as they go, regret first."""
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
        """Independent runs, indexed by horizon, measure and run.

        After the measures comes one more: the regret that each run met, with all its luck.
        """
        raise NotImplementedError

    def columns(self, horizon: int, regret: float) -> dict[str, Any]:
        """The result columns that follow from the regret."""
        return {}

    def findings(self) -> dict[str, object]:
        """What the job worked out that the config does not say, for the manifest."""
        return {}
