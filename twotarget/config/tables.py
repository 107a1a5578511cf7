"""Columns of numbers from a CSV file as people save it."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from twotarget.arrays import Bools, Floats, Ints
from twotarget.errors import InputError, quote

MAX_ROWS = 10**7
HEADER_WITHIN = 200

_TOTAL = re.compile(r"^(grand )?(totals?|sum) *([:(].*)?$", re.IGNORECASE | re.MULTILINE)

Reader = Callable[[Sequence[str], str], Iterator[float]]
"""Reads a column's distinct cells, given the file's delimiter. Raises ValueError at a bad one."""


@dataclass(frozen=True)
class Table:
    path: Path
    rows: Ints
    """Row numbers, as a spreadsheet shows them."""

    columns: dict[str, Floats]

    def require(self, good: Bools, column: str, cause: str) -> None:
        if not good.all():
            row = int(good.argmin())
            value = f"{self.columns[column][row]:.15g}"
            raise _bad_cell(self.path, self.rows[row], column, f"{value} {cause}")


def read_table(path: Path, *layouts: Mapping[str, Reader], bare: bool = False) -> Table:
    """The columns of the first layout that a row of the file names. With `bare`, none need to."""
    try:
        with path.open("rb") as raw:
            lines = sum(block.count(b"\n") for block in iter(lambda: raw.read(2**22), b""))
        if lines > MAX_ROWS + HEADER_WITHIN:
            raise InputError(f"the file is over the limit of {MAX_ROWS:,} rows", str(path))
        # Only the wanted columns matter, and they are ASCII in any encoding but UTF-16.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return _read_body(path, file, _find_header(path, file, layouts, bare))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(f"not a readable CSV file: {str(error).strip()}", str(path)) from None


@dataclass(frozen=True)
class _Header:
    row: int
    delimiter: str
    names: list[str]
    layout: Mapping[str, Reader]


def _fold(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _find_header(
    path: Path, file: TextIO, layouts: Sequence[Mapping[str, Reader]], bare: bool
) -> _Header:
    """Leaves the file just past the header."""
    nearest = (0, 1, next(iter(layouts[0])))
    for delimiter in ",;\t|":
        file.seek(0)
        records = csv.reader(
            iter(lambda: file.readline(2**20), ""), delimiter=delimiter, skipinitialspace=True
        )
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            names = [_fold(cell) for cell in cells]
            for layout in layouts:
                missing = [name for name in layout if _fold(name) not in names]
                if not missing:
                    # Under a lone heading, a comma is a decimal comma.
                    return _Header(row, delimiter if len(names) > 1 else ";", names, layout)
                if len(layout) - len(missing) > nearest[0]:
                    nearest = (len(layout) - len(missing), row, missing[0])
    if bare:
        file.seek(0)
        return _Header(0, ",", [_fold(name) for name in layouts[0]], layouts[0])
    wanted = ", or ".join(" and ".join(map(quote, layout)) for layout in layouts)
    cause = f"not found; the file must be UTF-8 CSV, with a header row that names {wanted}"
    raise _bad_cell(path, nearest[1], nearest[2], cause)


def _read_body(path: Path, file: TextIO, header: _Header) -> Table:
    import pandas as pd

    for name in header.layout:
        if header.names.count(_fold(name)) > 1:
            raise _bad_cell(path, header.row, name, "two columns have this name")
    chunks = pd.read_csv(
        file,
        sep=header.delimiter,
        names=range(len(header.names) + 1),  # With one to spare.
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        chunksize=500_000,
    )
    rows: list[Ints] = []
    columns: dict[str, list[Floats]] = {name: [] for name in header.layout}
    for chunk in chunks:
        if chunk.empty:
            break
        _check_shape(path, chunk, header)
        chunk = chunk[_is_item(chunk)]
        rows.append(chunk.index.to_numpy() + header.row + 1)
        for name, reader in header.layout.items():
            codes, cells = pd.factorize(chunk[header.names.index(_fold(name))].to_numpy())
            numbers: list[float] = []
            try:
                for number in reader([cell.strip() for cell in cells], header.delimiter):
                    numbers.append(number)
            except ValueError as error:
                cell, row = cells[len(numbers)].strip(), rows[-1][(codes == len(numbers)).argmax()]
                cause = f"{quote(cell)} {error}" if cell else "the cell is empty"
                raise _bad_cell(path, row, name, cause) from None
            columns[name].append(np.array(numbers, float)[codes])
    if not 0 < sum(map(len, rows)) <= MAX_ROWS:
        raise InputError(f"the file needs between 1 and {MAX_ROWS:,} rows of data", str(path))
    return Table(path, np.concatenate(rows), {k: np.concatenate(v) for k, v in columns.items()})


def _is_item(chunk: Any) -> Bools:
    """Not an empty row, and not a row of totals."""
    item = (chunk.to_numpy() != "").any(axis=1)
    if _TOTAL.search("\n".join(chunk[0].to_numpy())):
        item &= [not _TOTAL.fullmatch(cell) for cell in chunk[0]]
    return item


def _check_shape(path: Path, chunk: Any, header: _Header) -> None:
    """A stray delimiter shifts a row into the spare column, and a stray quote swallows rows."""

    def refuse(row: int, cause: str) -> InputError:
        return InputError(cause, f"{path}: row {header.row + 1 + row}")

    # If the first row overflows even the spare column, pandas takes its first cells for an index.
    overflowed = not isinstance(chunk.index[0], int | np.integer)
    for row in [0] if overflowed else chunk.index[chunk[len(header.names)] != ""]:
        cause = f'more cells than the header; put quotes around any that hold "{header.delimiter}"'
        raise refuse(row, cause)
    swallowed = re.compile(rf"{re.escape(header.delimiter)}[\d.,]+%?\n")
    for _, cells in chunk.items():
        if "\n" in "".join(cells.to_numpy()):
            for row in cells.index[cells.str.contains(swallowed)]:
                raise refuse(row, "a quote opens here and does not close in this row")


def _bad_cell(path: Path, row: int, column: str, cause: str) -> InputError:
    return InputError(cause, f"{path}: row {row}, column {quote(column)}")


_DECIMAL = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:[eE]([+-]?\d{1,2}))?\s*(%?)", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")


def decimals(cells: Sequence[str], delimiter: str) -> Iterator[float]:
    """Numbers with a decimal point or comma, or percentages."""
    for cell in cells:
        if not (match := _DECIMAL.fullmatch(cell)):
            raise ValueError("is not a number")
        yield float(f"{match[1].replace(',', '.')}e{int(match[2] or 0) - 2 * len(match[3])}")


def counts(cells: Sequence[str], delimiter: str) -> Iterator[float]:
    """Whole numbers. 12,000 is twelve thousand only if the file shows that the comma groups."""
    grouped = [None if cell.isdigit() else _GROUPED.fullmatch(cell) for cell in cells]
    marks = {m[1] for m in grouped if m and (m[2] or m[1] not in ".," or not m[0].endswith("000"))}
    if any(cell.isdigit() for cell in cells):  # So the column is not padded with decimals.
        marks |= {",", "."}
    if delimiter == ",":
        marks = marks - {"."} | {","}
    for cell, match in zip(cells, grouped, strict=True):
        if match and match[1] in marks:
            yield float(cell.replace(match[1], ""))
        elif match and cell.endswith("000"):
            raise ValueError(
                "may or may not hold a thousands separator; save the counts without one"
            )
        elif "%" in cell or (value := next(decimals([cell], delimiter))) % 1:
            raise ValueError("is not a whole number")
        else:
            yield value
