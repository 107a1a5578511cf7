"""From a CSV file to items and their counts. `read_items` does it, in these steps:

columns.py   which columns to look for
names.py     which rows belong to one item
wording.py   which rows are worded like totals
totals.py    which rows only add up others
rows.py      what a row must satisfy, and its successes and trials
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.catalogue.columns import Columns
from twotarget.catalogue.names import NameReader, group_equal
from twotarget.catalogue.rows import Rows
from twotarget.catalogue.totals import Doubts, leave_out_totals
from twotarget.errors import InputError, Spelling
from twotarget.sheets.sheet import MissingColumn, Source, open_sheet
from twotarget.sheets.table import BadCell, TableReader

__all__ = ["Columns", "Items", "many", "read_items", "some_rows"]


@dataclass(frozen=True)
class Items:
    """A catalogue's items, in the order of the file. Some may have no trials."""

    successes: Floats
    trials: Floats
    first_rows: Ints
    """The number of each item's first row, as a spreadsheet shows it."""

    names: list[str] | None
    """If they were asked for, and the file has a column of them."""

    name_column: str
    """Its heading, or nothing."""

    exact: bool
    """The file gives rates that are taken as known. Each of its rows counts as one trial."""

    rows_read: int
    left_out: dict[str, Ints]
    """Row numbers, by what the rows were taken for."""

    doubts: Doubts

    def omissions(self) -> list[str]:
        """A phrase for each kind of row that was left out."""
        return [some_rows(rows, kind) for kind, rows in self.left_out.items()]


def read_items(
    path: Source, columns: Columns, skip_bad_rows: bool = False, with_names: bool = False
) -> Items:
    """The file's items. Names are kept only on request, since ten million take a gigabyte."""
    with _advice(columns.spell):
        rows, names = _read(path, columns, with_names)
        table = rows.table
        doubts = leave_out_totals(rows, names)
        rows.check(skip_bad_rows, names.requirements(table.rows))
    if columns.item is None and names.any_repeat(table.rows):
        raise names.repeat_error(table.rows)

    successes, trials = rows.counts()
    first_rows = table.rows
    if columns.summed and names.any_repeat(table.rows):
        groups = group_equal(names.hashes(table.rows))
        successes, trials = groups.sums(successes), groups.sums(trials)
        first_rows = groups.least(table.rows)
    if columns.summed or not rows.exact:
        # Rounding hides how a fraction was arrived at, such as the order in which it was summed.
        fractions = successes != np.floor(successes)
        successes[fractions] = successes[fractions].round(12 if rows.exact else 6)
    return Items(
        successes,
        trials,
        first_rows,
        names.texts(first_rows),
        names.heading,
        rows.exact,
        len(table.rows),
        table.left_out,
        doubts,
    )


def _read(path: Source, columns: Columns, with_names: bool) -> tuple[Rows, NameReader]:
    layouts = columns.layouts()
    with open_sheet(path, layouts, also=[columns.item] if columns.item else []) as sheet:
        numbers = TableReader(sheet, layouts)
        names = NameReader(sheet, columns, numbers.positions.values(), with_names)
        for chunk in sheet.chunks():
            if len(taken := numbers.add(chunk)):
                names.add(taken)
    return Rows(numbers.table(), numbers.layout, columns), names


@contextmanager
def _advice(spell: Spelling) -> Iterator[None]:
    """Add to a refusal the parameter that would mend it."""
    try:
        yield
    except (BadCell, MissingColumn) as error:
        cause = str(error).removeprefix(f"{error.where}: ")
        if isinstance(error, BadCell):
            fix = f"{spell('bad_rows', 'skip')} leaves such rows out"
        else:
            names = map(spell, ("successes", "trials", "rate", "item"))
            fix = "to name the columns, set {} and {}, or {}, and any {}".format(*names)
        raise InputError(f"{cause}; {fix}", error.where) from None


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_rows(rows: Ints, noun: str) -> str:
    """Such as "2 totals (from row 7)"."""
    return f"{many(len(rows), noun)} ({'from ' * (len(rows) > 1)}row {rows.min()})"
