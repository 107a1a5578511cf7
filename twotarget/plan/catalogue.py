"""The `catalogue` reservoir: items like those in a CSV file."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.counts import Counts
from twotarget.catalogue import Columns, Items, many, read_items, some_rows
from twotarget.config.values import File
from twotarget.errors import InputError, located


def catalogue(
    file: File,
    successes: str | None = None,
    trials: str | None = None,
    rate: str | None = None,
    item: str | None = None,
    bad_rows: Literal["refuse", "skip"] = "refuse",
) -> Reservoir:
    """Items like those in a CSV file, whose columns are successes or rate, and trials."""
    columns = Columns(successes, trials, rate, item)
    items = read_items(file.path, columns, skip_bad_rows=bad_rows == "skip")
    with located(str(file.path)):
        if columns.trials_each == 1 and items.trials.max() < 2:
            raise InputError("no item has two trials; set item to the column that names the items")
        if items.exact:
            reservoir = Discrete(items.successes / items.trials, np.ones(len(items.trials)))
        else:
            reservoir = Counts(items.successes, items.trials)
    reservoir.report = f"{file.written}: {_report(items, reservoir)}"
    return reservoir


def _report(items: Items, reservoir: Discrete) -> str:
    """What was read, for the user to check against what they know of the file."""
    tried = int(np.count_nonzero(items.trials))
    mean = 100 * (reservoir.means * reservoir.weights).sum()
    report = f"{many(items.rows_read, 'row')}, {many(tried, 'item')}, mean rate {mean:.3g}%"
    if items.exact:
        report += ", taken as exact"
    elif len(reservoir.means) == 1:
        report += ", too few or too alike to tell apart"
    left_out = items.omissions()
    if untried := len(items.trials) - tried:
        left_out.append(f"{many(untried, 'item')} with no trials")
    if left_out:
        report += f"; left out {', '.join(left_out)}"
    if len(items.doubts.like_totals):
        report += (
            f"; kept {some_rows(items.doubts.like_totals, 'row')} named like a total, but no sum"
        )
    doubts = _doubts(items, reservoir) if isinstance(reservoir, Counts) else ()
    return "; ".join([report, *doubts])


def _doubts(items: Items, fit: Counts) -> Iterator[str]:
    if barely := fit.barely_tried:
        count, most = round(barely.items.sum()), round(barely.trials.max())
        yield f"no promise rests on {many(count, 'item')} with at most {many(most, 'trial')}"
    if fit.standouts:
        rows = (
            f"row {items.first_rows[i]} ({items.successes[i]:,.15g} of {items.trials[i]:,.0f})"
            for i in fit.standouts
        )
        yield f"the top of the range rests on {' and '.join(rows)}"
