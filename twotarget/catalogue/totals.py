"""Rows that only add up other rows, and would pass for the largest items."""

from typing import NamedTuple

import numpy as np

from twotarget.arrays import Bools, Floats
from twotarget.catalogue.rows import Rows, last_digit


class _Column(NamedTuple):
    counts: Floats
    slack: float
    """How far the file's rounding may have moved a sum of them."""


def leave_out_totals(rows: Rows) -> None:
    if rows.has_trials:
        rows.table.leave_out(_sum_at_an_end(_summable(rows)), "total")
    elif rows.trials_each and not rows.has_rates:
        # A match in one column alone may be chance, unless no item could have that count.
        impossible = rows.outcomes > rows.trials_each
        rows.table.leave_out(_sum_at_an_end([_Column(rows.outcomes, 0)]) & impossible, "total")


def _summable(rows: Rows) -> list[_Column]:
    """The trials and the successes."""
    outcomes, trials, digit = rows.outcomes, rows.trials, last_digit(rows.outcomes)
    if rows.has_rates:
        return [_Column(trials, 0), _Column(outcomes * trials, digit * np.fmax.reduce(trials))]
    return [_Column(trials, 0), _Column(outcomes, digit * len(outcomes) if digit < 1 else 0)]


def _sum_at_an_end(columns: list[_Column]) -> Bools:
    """The first or last row, and any copies of it, if it is the sum of two or more others."""
    leading = columns[0].counts
    for end in (-1, 0):
        copies = leading == leading[end]
        if np.count_nonzero(leading[~copies] > 0) >= 2 and all(
            _is_sum(counts[end], counts[~copies], slack) for counts, slack in columns
        ):
            return copies
    return np.zeros(len(leading), bool)


def _is_sum(total: float, parts: Floats, slack: float) -> bool:
    """A part that could not be read may be as large as any other."""
    known = parts[~np.isnan(parts)]
    unknown = (len(parts) - len(known)) * known.max(initial=0)
    return bool(-slack <= total - known.sum() <= slack + unknown)
