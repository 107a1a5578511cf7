"""One run's state, and its totals at each horizon."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.simulate.streams import Streams
from twotarget.compiled.records import records

REGRET, ARMS, FAILURES = range(3)
"""The columns of a run's totals. Its regret is Σ (best − θ) over its pulls: pseudo-regret."""


@dataclass
class Run:
    time: int = 0
    known: int = 0
    """The pulls so far, and those whose results the player has been shown."""

    failures: int = 0
    known_failures: int = 0
    """Among each. Beside `time`, `failures` would be copied with it, which stalls the processor."""

    tried: int = 0
    stored: int = 0
    """How many arms have been tried, and how many of them have not been forgotten."""

    forgotten_regret: float = 0
    floor: float = 0
    """The least chance of failure of any arm that exists."""

    latest: int = 0
    """The arm of the latest pull."""

    batch_end: int = 0
    """The last pull of the latest pull's batch."""

    waiting_arms: int = 0
    """How many arms have results that the player has not been shown."""

    recorded: int = 0
    """How many horizons have their totals."""

    seed: int = 0
    """Places the failures of a jump that passes a horizon."""


def new_runs(floors: Floats, streams: Streams) -> Sequence[Run]:
    runs = records(Run, len(floors))
    columns = np.asarray(runs)
    columns["floor"], columns["seed"] = floors, streams.seeds[:, 0] >> np.uint64(1)
    return runs


class Arms(NamedTuple):
    """What the world knows of a run's arms, and the player does not."""

    chances: Floats
    """Of failure."""

    successes: Ints
    """All of them, whether or not the player has been shown them."""

    waiting: Ints
    """The first `Run.waiting_arms` of these have results to show."""

    @classmethod
    def zeros(cls, size: int) -> Arms:
        return cls(np.zeros(size), np.zeros(size, np.int64), np.zeros(size, np.int64))


class Log(NamedTuple):
    horizons: Ints
    """They rise, and end in an extra NEVER."""

    totals: Floats
    """A row for each."""


def record(run: Run, chances: Floats, pulls: Ints, log: Log, later_failures: int) -> None:
    """Write the totals at the next horizon, which the run has just reached or passed.

    Any pulls beyond it were the latest arm's, and `later_failures` of them failed.
    """
    beyond, regret = run.time - log.horizons[run.recorded], run.forgotten_regret
    for arm in range(run.stored):
        by_then = pulls[arm] - beyond if arm == run.latest else pulls[arm]
        regret += by_then * (chances[arm] - run.floor)
    log.totals[run.recorded, REGRET] = regret
    log.totals[run.recorded, ARMS] = run.tried
    log.totals[run.recorded, FAILURES] = run.failures - later_failures
    run.recorded += 1
