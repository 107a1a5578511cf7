"""Columns of numbers from a CSV file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
lazy import pandas as pd

from twotarget.arrays import Bools, Floats, Ints
from twotarget.errors import InputError, quote
from twotarget.sheets.numbers import Reader
from twotarget.sheets.sheet import MAX_ROWS, Sheet, Source, open_sheet, place

Layout = Mapping[str, Reader]
"""The headings of the wanted columns, each with the way to read its numbers."""

MAX_CAUSES = 10_000
"""Bad cells of a column whose text is kept for a message. A wrong column may have ten million."""

_TOTAL = re.compile(r"\n(?:(?:grand |sub-?)?totals? *(?:[:(].*)?|sum *:?)$", re.MULTILINE)
"""Begins with a line break, which lets a search of a whole column skip from cell to cell."""

_PHRASE = re.compile(r"[^\W\d]{2}.*\s|\s.*[^\W\d]{2}")
"""A word and a space, as in "End of report" but not in "n/a"."""


class BadCell(InputError):
    """A fault of one row, without which the rest of the file might be read."""


class NoRows(InputError):
    """A header, and no data."""


@dataclass
class Table:
    path: Source
    rows: Ints
    """Row numbers, as a spreadsheet shows them."""

    columns: dict[str, Floats]
    """By heading. A cell that cannot be read is NaN."""

    causes: dict[tuple[int, str], str]
    """Why a cell cannot be read, by its row number and heading."""

    left_out: dict[str, Ints] = field(default_factory=dict)
    """Row numbers, by what the rows were taken for."""

    def require_numbers(self) -> None:
        """Refuse the first cell that could not be read."""
        bad = {name: self.rows[np.isnan(column)] for name, column in self.columns.items()}
        if firsts := [(int(rows[0]), name) for name, rows in bad.items() if len(rows)]:
            cell = min(firsts, key=lambda cell: cell[0])
            raise BadCell(self.causes.get(cell, "not a number"), place(self.path, *cell))

    def require(self, good: Bools, column: str, cause: str) -> None:
        """Refuse the first row that is not good."""
        if not good.all():
            row = int(good.argmin())
            value = f"{self.columns[column][row]:.15g} " if column in self.columns else ""
            raise BadCell(value + cause, place(self.path, self.rows[row], column))

    def leave_out(self, unwanted: Bools, kind: str) -> None:
        if unwanted.any():
            before = self.left_out.get(kind, self.rows[:0])
            self.left_out[kind] = np.union1d(before, self.rows[unwanted])
            self.rows = self.rows[~unwanted]
            for name, column in self.columns.items():
                self.columns[name] = column[~unwanted]


def read_table(path: Path, *layouts: Layout, bare: bool = False) -> Table:
    """The columns of the first layout that the header has. With `bare` there need be no header."""
    with open_sheet(path, layouts, bare) as sheet:
        reader = TableReader(sheet, layouts)
        for chunk in sheet.chunks():
            reader.add(chunk)
    table = reader.table()
    table.require_numbers()
    return table


class TableReader:
    """Turns a sheet's chunks of text into a table.

    It leaves out rows whose first cell says that they are totals, and lines of text at the end.
    """

    def __init__(self, sheet: Sheet, layouts: Sequence[Layout]) -> None:
        self.layout = next(layout for layout in layouts if all(map(sheet.has, layout)))
        self.positions = {name: sheet.column(name) for name in self.layout}
        self._sheet = sheet
        self._rows = np.empty(sheet.most_rows, np.int32)
        self._columns = {name: np.empty(sheet.most_rows) for name in self.layout}
        self._causes: dict[tuple[int, str], str] = {}
        self._totals: list[int] = []
        self._filled = self._last_data_row = 0

    def add(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows that it took."""
        firsts = chunk[0].tolist()
        if _TOTAL.search("\n".join(["", *firsts]).lower()):
            named = np.array([bool(_TOTAL.fullmatch(f"\n{first.lower()}")) for first in firsts])
            self._totals.extend(chunk.index[named])
            chunk = chunk[~named]
        part = slice(self._filled, self._filled + len(chunk))
        self._rows[part], self._filled = chunk.index, part.stop
        for name, position in self.positions.items():
            self._columns[name][part] = self._numbers(name, chunk[position])
        self._last_data_row = next(self._data_rows_from_the_end(chunk), self._last_data_row)
        return chunk

    def table(self) -> Table:
        """Hands over the arrays, so that the table can free them. The reader is then spent."""
        rows = self._rows[: self._filled]
        if not 0 < (count := (rows <= self._last_data_row).sum()) <= MAX_ROWS:
            cause = f"the file needs between 1 and {MAX_ROWS:,} rows of data"
            raise (InputError if count else NoRows)(cause, str(self._sheet.path))
        columns: dict[str, Floats] = {
            name: self._columns.pop(name)[: len(rows)] for name in self.layout
        }
        del self._rows
        table = Table(self._sheet.path, rows, columns, self._causes)
        if self._totals:
            table.left_out["total"] = np.array(self._totals)
        table.leave_out(table.rows > self._last_data_row, "closing line")
        return table

    def _numbers(self, name: str, column: pd.Series) -> Floats:
        """Counts repeat a great deal, so each distinct cell is read once."""
        codes, distinct = pd.factorize(column.to_numpy())
        cells = list(map(str.strip, distinct))
        read = self.layout[name](cells, self._sheet.delimiter)
        numbers: list[float] = []
        causes: dict[int, str] = {}
        for cell in cells:
            try:
                numbers.append(read(cell))
            except ValueError as error:
                causes[len(numbers)] = f"{quote(cell)} {error}" if cell else "the cell is empty"
                numbers.append(np.nan)
        found = np.array(numbers, float)[codes]
        kept = sum(heading == name for _, heading in self._causes)
        for i in np.flatnonzero(np.isnan(found))[: MAX_CAUSES - kept]:
            self._causes[int(column.index[i]), name] = causes[codes[i]]
        return found

    def _data_rows_from_the_end(self, chunk: pd.DataFrame) -> Iterator[int]:
        """A line of text fills only the first cell. Where a number belongs, it must be a phrase."""
        holds_numbers = 0 in self.positions.values()
        for row, first, *others in chunk[::-1].itertuples():
            if any(others) or (holds_numbers and not _PHRASE.search(first.strip())):
                yield row
