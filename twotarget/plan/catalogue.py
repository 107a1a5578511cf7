"""The `catalogue` reservoir: items like those in a CSV file."""

import math
import re
from typing import Literal

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.counts import Counts
from twotarget.config.numbers import Reader, amounts, counts, decimals, percentages
from twotarget.config.sheets import fold
from twotarget.config.tables import BadCell, Labeller, Table, read_table
from twotarget.config.values import File
from twotarget.errors import InputError, located, quote
from twotarget.plan.items import MAX_TRIALS, Rows
from twotarget.plan.labels import likeliest_label, refuse_repeats

_PERCENT = re.compile(r"%|\b(percent(age)?|pct)\b")


def catalogue(
    file: File,
    successes: str | None = None,
    trials: str | None = None,
    rate: str | None = None,
    item: str | None = None,
    bad_rows: Literal["refuse", "skip"] = "refuse",
) -> Reservoir:
    """Items like those in a CSV file, whose columns are successes or rate, and trials."""
    each, skip = _number(trials), bad_rows == "skip"
    summed = item is not None and fold(item) != "row"
    layouts = _layouts(successes, trials, rate, each)
    try:
        table = read_table(file.path, *layouts, lenient=skip, labeller=_labeller(item, summed))
        rows = Rows(table, each, rated=amounts not in table.layout.values())
        rows.leave_out_totals()
        rows.check(skip, summed)
    except BadCell as error:
        cause = str(error).removeprefix(f"{error.where}: ")
        raise InputError(f"{cause}; bad_rows: skip leaves such rows out", error.where) from None
    if not summed:
        refuse_repeats(table)
    found, pulls = rows.counts(summed)
    read, left_out, exact = len(table.rows), _left_out(table, pulls), rows.exact
    del table, rows  # A fit to ten million items needs their memory.

    with located(str(file.path)):
        if each == 1 and pulls.max() < 2:
            raise InputError("no item has two trials; set item to the column that names the items")
        reservoir = Discrete(found / pulls, np.ones(len(found))) if exact else Counts(found, pulls)
    mean = 100 * (reservoir.means * reservoir.weights).sum()
    alike = ", too few or too alike to tell apart" * (len(reservoir.means) == 1)
    note = ", taken as exact" if exact else alike
    reservoir.report = (
        f"{file.written}: {_many(read, 'row')}, {_many(int(np.count_nonzero(pulls)), 'item')}, "
        f"mean rate {mean:.3g}%{note}{left_out}"
    )
    return reservoir


def _number(trials: str | None) -> float | None:
    """Every row's trials, unless the parameter names a column."""
    if trials is None or not re.fullmatch(r"[+-]?\d[\d.,_e+]*|\.?inf", trials.lower()):
        return None
    if trials.lower().endswith("inf"):
        return math.inf
    try:
        number = counts([], ",")(trials.replace("_", ""))
    except ValueError as error:
        raise InputError(f"trials: {quote(trials)} {error}") from None
    if not 1 <= number <= MAX_TRIALS:
        raise InputError("trials must be a column, a number from 1 to 1e15, or inf")
    return number


def _layouts(
    successes: str | None, trials: str | None, rate: str | None, each: float | None
) -> list[dict[str, Reader]]:
    """The columns that the file may have, best first: successes or a rate, and then any trials."""
    if successes and rate:
        raise InputError("name the column of either the successes or the rate, not both")
    if successes and each == math.inf:
        raise InputError("trials: inf is for rates that are known exactly, not for successes")
    wins, share, pulls = successes or "successes", rate or "rate", trials or "trials"
    if fold(pulls) == fold(rate or wins):
        raise InputError(f"{'rate' if rate else 'successes'} and trials name the same column")
    beside: dict[str, Reader] = {} if each else {pulls: counts}
    rates: list[dict[str, Reader]] = [
        {name: percentages if _PERCENT.search(fold(name)) else decimals}
        for name in ([] if successes else [share, f"{share} %"])
    ]
    layouts = [] if rate or each == math.inf else [{wins: amounts} | beside]
    layouts += [column | beside for column in rates]
    return layouts + ([] if trials else rates[::-1])


def _labeller(item: str | None, summed: bool) -> Labeller | None:
    if item is None:
        return likeliest_label
    return (lambda sheet, _: sheet.column(item)) if summed else None


def _left_out(table: Table, trials: Floats) -> str:
    parts = [
        f"{_many(len(rows), kind)} ({'from ' * (len(rows) > 1)}row {int(rows[0])})"
        for kind, rows in table.left_out.items()
    ]
    if untried := int((trials == 0).sum()):
        parts.append(f"{_many(untried, 'item')} with no trials")
    return f"; left out {', '.join(parts)}" if parts else ""


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
