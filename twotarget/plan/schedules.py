"""A schedule, from the file that `twotarget targets` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from twotarget.bandit.schedule import ALWAYS, Schedule
from twotarget.config.tables import counts, read_table


def read_schedule(path: Path) -> Schedule:
    table = read_table(path, {"failure": counts, "target": _targets})
    failures, targets = table.columns.values()
    table.require(np.diff(failures, prepend=0) > 0, "failure", "does not rise; keep one schedule")
    return Schedule.of(failures, targets)


def _targets(cells: Sequence[str], delimiter: str) -> Iterator[float]:
    return counts([str(ALWAYS) if cell == "inf" else cell for cell in cells], delimiter)
