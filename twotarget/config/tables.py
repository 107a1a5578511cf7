"""Columns of numbers from a CSV file."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from twotarget.arrays import Bools, Floats, Ints
from twotarget.config.numbers import Reader, counts
from twotarget.config.sheets import MAX_ROWS, Sheet, open_sheet, place
from twotarget.errors import InputError, quote

__all__ = ["BadCell", "Reader", "Table", "counts", "read_table"]

_TOTAL = re.compile(r"\n(?:(?:grand |sub-?)?totals? *(?:[:(].*)?|sum *:?)$", re.MULTILINE)
"""Begins with a line break, which lets a search of a whole column skip from cell to cell."""

_PHRASE = re.compile(r"[^\W\d]{2}.*\s|\s.*[^\W\d]{2}")

Labeller = Callable[[Sheet, Any], int | None]
"""Chooses a column of labels, given the first rows of the columns that hold no wanted numbers."""


class BadCell(InputError):
    """A fault of one row, without which the rest of the file might be read."""


@dataclass
class Table:
    path: Path
    layout: Mapping[str, Reader]
    rows: Ints
    """Row numbers, as a spreadsheet shows them."""

    columns: dict[str, Floats]
    label: str = ""
    labels: Ints | None = None
    """Hashes of the cells in the column `label`. An empty one has 0; the rest vary by process."""

    left_out: dict[str, Ints] = field(default_factory=dict)
    """Row numbers, by what the rows were taken for."""

    def require(self, good: Bools, column: str, cause: str) -> None:
        if not good.all():
            row = int(good.argmin())
            value = f"{self.columns[column][row]:.15g} " if column in self.columns else ""
            raise BadCell(value + cause, place(self.path, self.rows[row], column))

    def leave_out(self, unwanted: Bools, kind: str) -> None:
        if unwanted.any():
            self.left_out[kind] = np.union1d(self.left_out.get(kind, []), self.rows[unwanted])
            self.rows = self.rows[~unwanted]
            self.labels = None if self.labels is None else self.labels[~unwanted]
            for name, column in self.columns.items():
                self.columns[name] = column[~unwanted]


def read_table(
    path: Path,
    *layouts: Mapping[str, Reader],
    bare: bool = False,
    lenient: bool = False,
    labeller: Labeller | None = None,
) -> Table:
    """The columns of the first layout that a row of the file names. With `bare`, none need to.

    Rows that are named as totals are left out, as are lines of text at the end. A cell that cannot
    be read is refused, or with `lenient` is NaN.
    """
    with open_sheet(path, layouts, bare) as sheet:
        layout = next(layout for layout in layouts if all(map(sheet.has, layout)))
        body = _Body(sheet, layout, labeller)
        for chunk in sheet.chunks():
            body.add(chunk)
    table = body.table()
    if body.fault and body.fault[0] <= table.rows[-1] and not lenient:
        row, column, cause = body.fault
        raise BadCell(cause, place(path, row, column))
    return table


class _Body:
    """The rows below the header. They come a chunk at a time, since text takes much memory."""

    def __init__(self, sheet: Sheet, layout: Mapping[str, Reader], labeller: Labeller | None):
        self._sheet, self._layout, self._labeller = sheet, layout, labeller
        self._wanted = {name: sheet.column(name) for name in layout}
        self._label: int | None = None
        self._totals: list[int] = []
        self._rows = np.empty(sheet.most_rows, np.int32)
        self._labels = np.empty(sheet.most_rows, np.int64)
        self._columns = {name: np.empty(sheet.most_rows) for name in layout}
        self._filled = self._last_row = 0
        self.fault: tuple[int, str, str] | None = None
        """The first bad cell's row, column and cause."""

    def add(self, chunk: Any) -> None:
        names = chunk[0].tolist()
        if _TOTAL.search("\n".join(["", *names]).lower()):
            named = np.array([bool(_TOTAL.fullmatch(f"\n{name.lower()}")) for name in names])
            self._totals.extend(chunk.index[named])
            chunk = chunk[~named]
        if chunk.empty:
            return
        if self._labeller and not self._filled:
            self._label = self._labeller(self._sheet, chunk.drop(columns=self._wanted.values()))
        part = slice(self._filled, self._filled + len(chunk))
        self._rows[part], self._filled = chunk.index, part.stop
        if self._label is not None:
            labels = map(str.strip, chunk[self._label].tolist())
            self._labels[part] = np.fromiter(map(hash, labels), np.int64)
        for name, column in self._wanted.items():
            self._columns[name][part] = self._numbers(name, chunk[column])
        self._last_row = next(self._data_rows_from_the_end(chunk), self._last_row)

    def table(self) -> Table:
        rows = self._rows[: self._filled]
        if not 0 < (rows <= self._last_row).sum() <= MAX_ROWS:
            cause = f"the file needs between 1 and {MAX_ROWS:,} rows of data"
            raise InputError(cause, str(self._sheet.path))
        columns: dict[str, Floats] = {
            name: column[: len(rows)] for name, column in self._columns.items()
        }
        table = Table(self._sheet.path, self._layout, rows, columns)
        if self._label is not None:
            table.label = self._sheet.headings[self._label].strip()
            table.labels = self._labels[: len(rows)]
        if self._totals:
            table.left_out["total"] = np.array(self._totals)
        table.leave_out(table.rows > self._last_row, "closing line")
        return table

    def _numbers(self, name: str, column: Any) -> Floats:
        import pandas as pd

        codes, distinct = pd.factorize(column.to_numpy())
        cells = list(map(str.strip, distinct))
        read = self._layout[name](cells, self._sheet.delimiter)
        numbers, first_bad = [], None
        for cell in cells:
            try:
                numbers.append(read(cell))
            except ValueError as error:
                first_bad = first_bad or (len(numbers), error)
                numbers.append(np.nan)
        if first_bad:
            code, reason = first_bad
            row = column.index[(codes == code).argmax()]
            if not self.fault or row < self.fault[0]:
                cause = f"{quote(cells[code])} {reason}" if cells[code] else "the cell is empty"
                self.fault = row, name, cause
        return np.array(numbers, float)[codes]

    def _data_rows_from_the_end(self, chunk: Any) -> Iterator[int]:
        """A line of text fills only the first cell. Where a number belongs, it must be a phrase."""
        holds_numbers = 0 in self._wanted.values()
        for row, first, *others in chunk[::-1].itertuples():
            if any(others) or (holds_numbers and not _PHRASE.search(first.strip())):
                yield row
