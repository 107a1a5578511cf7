"""A CSV file's delimiter and header, and its cells as text."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
lazy import pandas as pd

from twotarget.errors import InputError, quote
from twotarget.sheets.text import open_text, refuse_binary

MAX_ROWS = 10**7

HEADER_WITHIN = 200
"""Rows. Exports put a title, dates and a list of filters above the header."""

CHUNK_CELLS = 10**6
"""A cell takes about 60 bytes as text and 8 as a number, so only so many are text at once."""

DELIMITERS = ",;\t|"

MAX_LISTED = 60
"""Headings in one message."""


@dataclass(frozen=True)
class Text:
    """A file's contents that are already in memory, and what messages are to call them."""

    name: str
    contents: str

    def __str__(self) -> str:
        return self.name


type Source = Path | Text


class MissingColumn(InputError):
    def __init__(self, path: Source, row: int, name: str, headings: list[str]) -> None:
        listed = [quote(heading) for heading in headings if heading.strip()]
        more = f" and {len(listed) - MAX_LISTED:,} more" * (len(listed) > MAX_LISTED)
        found = f"this row has {', '.join(listed[:MAX_LISTED])}{more}"
        cause = f"not found; {found if listed else 'the file has no headings'}"
        super().__init__(cause, place(path, row, name))


def fold(name: str) -> str:
    """Equal for headings that differ only in case, spaces, underscores or brackets."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub(r"[_()\[\]]", " ", name).replace("%", " % ").split())


def place(path: Source, row: int, column: str) -> str:
    return f"{path}: row {row}, column {quote(column)}"


class Header(NamedTuple):
    delimiter: str
    row: int
    """Counted from 1, as a spreadsheet shows it. It is 0 if the file has no header."""

    headings: list[str]


@dataclass(frozen=True)
class Sheet:
    """An open file, just past its header."""

    path: Source
    file: TextIO
    delimiter: str
    header_row: int
    headings: list[str]
    most_rows: int
    """No row has a higher number."""

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.headings)

    def column(self, name: str) -> int:
        found = [i for i, heading in enumerate(self.headings) if fold(heading) == fold(name)]
        if not found:
            raise MissingColumn(self.path, self.header_row, name, self.headings)
        if len(found) > 1:
            raise InputError("two columns have this name", place(self.path, self.header_row, name))
        return found[0]

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows that are not empty. The index holds row numbers, and columns count from 0."""
        for chunk in pd.read_csv(
            self.file,
            sep=self.delimiter,
            names=range(len(self.headings) + 1),  # A spare column shows rows that are too long.
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=CHUNK_CELLS // len(self.headings) + 1,
        ):
            if not chunk.empty:
                self._check_shape(chunk)
                chunk.index += self.header_row + 1
                yield (
                    chunk if all(chunk[0].tolist()) else chunk[(chunk.to_numpy() != "").any(axis=1)]
                )

    def _check_shape(self, chunk: pd.DataFrame) -> None:
        """A stray delimiter shifts a row into the spare column, and a stray quote swallows rows."""

        def refuse(row: int, cause: str) -> InputError:
            return InputError(cause, f"{self.path}: row {self.header_row + 1 + row}")

        # If the first row overflows even the spare column, pandas makes its first cells an index.
        overflowed = not isinstance(chunk.index[0], int | np.integer)
        spare = chunk[len(self.headings)].to_numpy().astype(bool)
        for row in [0] if overflowed else chunk.index[spare]:
            fix = f'put quotes around any that hold "{self.delimiter}"'
            raise refuse(row, f"more cells than the header; {fix}")
        swallowed = re.compile(rf"{re.escape(self.delimiter)}[\d.,]+%?\n")
        for _, cells in chunk.items():
            if "\n" in "".join(cells.tolist()):
                for row in cells.index[cells.str.contains(swallowed)]:
                    raise refuse(row, "a quote opens here and does not close in this row")


@contextmanager
def open_sheet(
    path: Source, layouts: Sequence[Collection[str]], bare: bool = False, also: Collection[str] = ()
) -> Iterator[Sheet]:
    """Each layout is a set of headings, and the header is the first row that has all of one.

    With `bare`, a file that has no such row is taken to hold the first layout's columns. `also`
    are any other headings that the caller will look for.
    """
    try:
        with _opened(path, chain(also, *layouts)) as file:
            lines = sum(block.count("\n") for block in iter(lambda: file.read(2**22), ""))
            if lines > MAX_ROWS + HEADER_WITHIN:
                raise InputError(f"the file is over the limit of {MAX_ROWS:,} rows", str(path))
            yield Sheet(path, file, *_find_header(path, file, layouts, bare), lines + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}") from None
    except InputError:
        raise
    except (ValueError, csv.Error) as error:
        raise InputError(f"not a readable CSV file: {str(error).strip()}", str(path)) from None


def _opened(path: Source, headings: Iterable[str]) -> TextIO:
    if isinstance(path, Text):
        return StringIO(path.contents)
    if path.exists() and not (path.is_file() or path.is_dir()):
        cause = "it is a pipe or a device, which could not be read again to repeat the run"
        raise InputError(f"{cause}; save its contents in a file", str(path))
    return open_text(path, headings)


def _find_header(
    path: Source, file: TextIO, layouts: Sequence[Collection[str]], bare: bool
) -> Header:
    """Leaves the file just past the header."""
    # For the message: the row with the most of the wanted names, and then with the most words.
    best, nearest, lacking = (0, 0, 0), Header(",", 1, []), next(iter(layouts[0]))
    for header in _possible_headers(file):
        names = set(map(fold, header.headings))
        words = sum(any(map(str.isalpha, name)) for name in names)
        for layout in layouts:
            missing = [name for name in layout if fold(name) not in names]
            if not missing:
                # Under a lone heading, a comma is a decimal comma.
                return header if len(header.headings) > 1 else header._replace(delimiter=";")
            if words and (score := (len(layout) - len(missing), words, -header.row)) > best:
                best, nearest, lacking = score, header, missing[0]
    if bare:
        file.seek(0)
        return Header(",", 0, list(layouts[0]))
    refuse_binary(str(path), file)
    raise MissingColumn(path, nearest.row, lacking, nearest.headings)


def _possible_headers(file: TextIO) -> Iterator[Header]:
    """The first rows, as each delimiter in turn would cut them."""
    for delimiter in DELIMITERS:
        file.seek(0)
        lines = iter(lambda: file.readline(2**20), "")  # A file with no line breaks may be huge.
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
            yield Header(delimiter, row, cells)
