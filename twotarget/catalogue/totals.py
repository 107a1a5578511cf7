"""Rows that only add up other rows, and would pass for the largest items.

A row whose first cell is `Total` or `Total: …` never gets here, since no table keeps one. Elsewhere
a name is not enough, for `Total Recall` is a film and `total` a search term. So a row that is
worded like a total is left out when its empty cells or its counts bear that out. A first or last
row that is the sum of the rest is left out whatever its name.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Bools, Floats, Ints
from twotarget.catalogue.names import NameReader, Suspects
from twotarget.catalogue.rows import Rows, last_digit
from twotarget.catalogue.wording import Wording

MAX_LEVELS = 5
"""Of totals within totals, such as ad group, campaign and account."""


class _Column(NamedTuple):
    counts: Floats
    slack: float
    """How far the file's rounding may have moved a sum of them."""


class Doubts(NamedTuple):
    like_totals: Ints
    """The numbers of the rows that stay, although they are plainly named as totals."""

    sum_at_an_end: int
    """The number of a row that was left out for its counts alone, or 0."""


def leave_out_totals(rows: Rows, names: NameReader) -> Doubts:
    table, suspects, sum_at_an_end = rows.table, names.suspects(), 0
    if rows.has_trials:
        for _ in range(MAX_LEVELS):  # A total matches its parts once their own totals have gone.
            if not (totals := _borne_out(rows, suspects.among(table.rows))).any():
                break
            table.leave_out(totals, "total")
        if len(table.rows) and (total := _sum_at_an_end(_summable(rows))).any():
            numbers, others = table.rows[total], table.rows[~total]
            # With no success, or with the name of another row's item, a match is only chance.
            by_chance = not rows.outcomes[total].any() or names.shared(numbers, others)
            if not by_chance:
                sum_at_an_end = int(numbers[0])
                table.leave_out(total, "total")
    else:  # There are no sums to check, so the wording decides.
        named = suspects.plain | (suspects.worded.wording >= Wording.ALONE) & suspects.gaps
        table.leave_out(np.isin(table.rows, suspects.worded.rows[named]), "total")
        if rows.given.trials_each and not rows.has_rates and len(table.rows):
            # A match in one column alone may be chance, unless no item could have that count.
            impossible = rows.outcomes > rows.given.trials_each
            table.leave_out(_sum_at_an_end([_Column(rows.outcomes, 0)]) & impossible, "total")
    kept = suspects.among(table.rows)
    return Doubts(kept.worded.rows[kept.plain], sum_at_an_end)


def _borne_out(rows: Rows, suspects: Suspects) -> Bools:
    """For each row, whether it is a suspect that proves to be a total.

    An export words all its totals of one kind alike, so suspects are judged in groups that have
    the same wording in the same column. One match among many rows is then seen to be chance.
    """
    numbers, totals = rows.table.rows, np.zeros(len(rows.table.rows), bool)
    if not len(suspects.gaps):
        return totals
    worded, columns = suspects.worded, _summable(rows)
    at = np.searchsorted(numbers, worded.rows)
    named = worded.wording >= Wording.ALONE
    likely = suspects.plain | (suspects.gaps & (worded.wording >= Wording.BEGINS))
    unreadable = np.isnan(columns[0].counts[at])
    totals[at[(named & suspects.gaps) | (likely & unreadable)]] = True

    # A nameless row is likely too if it is the only one, and is where a summary would be.
    nameless = worded.wording == Wording.NAMELESS
    likely |= nameless & (nameless.sum() == 1) & np.isin(at, (0, len(numbers) - 1))
    parts = _parts_beside(numbers, at, columns)
    for group in _alike(worded.column, worded.wording, worded.opening, suspects.gaps):
        is_likely = bool(likely[group].all())
        # Two items may well have equal counts, so a copy of one row shows less than a sum does.
        sums = parts[group] >= (1 if is_likely else 2)
        if _covers(at[group], at[likely], columns, or_more=is_likely):
            totals[at[group]] = True
        elif 2 * sums.sum() >= group.sum():
            totals[at[group & (likely | (parts > 0))]] = True
    return totals


def _alike(*traits: Ints | Bools) -> Iterator[Bools]:
    """Marks each set of suspects that have all their traits in common."""
    remaining = np.ones(len(traits[0]), bool)
    while remaining.any():
        first = remaining.argmax()
        group = np.logical_and.reduce([trait == trait[first] for trait in traits])
        remaining &= ~group
        yield group


def _covers(group: Ints, ignored: Ints, columns: list[_Column], or_more: bool) -> bool:
    """Whether these rows together hold the counts of all the others, as each day's totals do.

    An account's total holds more, since it counts items that the report does not show.
    """
    others = np.ones(len(columns[0].counts), bool)
    others[group] = others[ignored] = False
    if np.count_nonzero(others & (columns[0].counts > 0)) < 2:
        return False
    for counts, slack in columns:
        excess = np.nansum(counts[group]) - counts.sum(where=others & ~np.isnan(counts))
        if excess < -slack or (excess > slack and not or_more):
            return False
    return True


def _parts_beside(numbers: Ints, at: Ints, columns: list[_Column]) -> Ints:
    """For each of the rows `at`, how many rows just above or just below add up to it; or 0.

    Those rows must reach to another of `at`, to a gap in the row numbers or to an end of the file.
    """
    gaps = np.flatnonzero(np.diff(numbers) > 1) + 1
    edges = np.unique(np.concatenate([[0, len(numbers)], at, at + 1, gaps]))
    # The sum of all the rows before each edge.
    before = [
        np.append(0, np.cumsum(np.add.reduceat(np.nan_to_num(counts), edges[:-1])))
        for counts, _ in columns
    ]
    trials, parts = columns[0].counts[at], np.zeros(len(at), int)
    for near_rows, direction in ((at, -1), (at + 1, 1)):
        near = np.searchsorted(edges, near_rows)
        far = np.searchsorted(before[0], before[0][near] + direction * trials)
        far = far.clip(max=len(edges) - 1)
        matches = trials > 0
        for (counts, slack), sums in zip(columns, before, strict=True):
            matches &= np.abs(np.abs(sums[far] - sums[near]) - counts[at]) <= slack
        parts = np.maximum(parts, matches * np.abs(edges[far] - edges[near]))
    return parts


def _summable(rows: Rows) -> list[_Column]:
    """The trials and the successes."""
    outcomes, trials, digit = rows.outcomes, rows.trials, last_digit(rows.outcomes)
    if rows.has_rates:
        return [_Column(trials, 0), _Column(outcomes * trials, digit * np.fmax.reduce(trials))]
    return [_Column(trials, 0), _Column(outcomes, digit * len(outcomes) if digit < 1 else 0)]


def _sum_at_an_end(columns: list[_Column]) -> Bools:
    """The first or last row, and any copies of it, if it is the sum of two or more others.

    Rows with a count of 0 are passed over, since a new item may be added below a total.
    """
    leading = columns[0].counts
    counted = leading != 0
    for end in (len(leading) - 1 - counted[::-1].argmax(), counted.argmax()):
        copies = np.logical_and.reduce([counts == counts[end] for counts, _ in columns])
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
