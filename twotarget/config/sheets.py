"""A CSV file as people save it: its encoding, delimiter and header, and its cells as text."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from twotarget.errors import InputError, quote

MAX_ROWS = 10**7
HEADER_WITHIN = 200
CHUNK_CELLS = 10**6

_KINDS = {
    "spreadsheet": "a workbook; save its sheet as CSV",
    "gzip": "a gzip archive; unpack it first",
    "/zip": "a zip archive or a workbook; unpack it, or save its sheet as CSV",
    "octet-stream": "binary, like an .xls workbook; save it as CSV",
}


def fold(name: str) -> str:
    """Equal for headings that differ only in case, spaces, underscores or brackets."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.sub(r"[_()\[\]]", " ", name).replace("%", " % ").split())


def place(path: Path, row: int, column: str) -> str:
    return f"{path}: row {row}, column {quote(column)}"


@dataclass(frozen=True)
class Sheet:
    """An open file, just past its header."""

    path: Path
    file: TextIO
    delimiter: str
    header_row: int
    headings: list[str]
    most_rows: int

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.headings)

    def column(self, name: str) -> int:
        found = [i for i, heading in enumerate(self.headings) if fold(heading) == fold(name)]
        if len(found) != 1:
            cause = "two columns have this name" if found else "not found"
            raise InputError(cause, place(self.path, self.header_row, name))
        return found[0]

    def chunks(self) -> Iterator[Any]:
        """Data frames of the rows that are not empty, numbered as a spreadsheet shows them."""
        import pandas as pd

        for chunk in pd.read_csv(
            self.file,
            sep=self.delimiter,
            names=range(len(self.headings) + 1),  # With one to spare.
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

    def _check_shape(self, chunk: Any) -> None:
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
def open_sheet(path: Path, layouts: Sequence[Collection[str]], bare: bool) -> Iterator[Sheet]:
    """The header is the first row that has all of a layout's names. With `bare` it is optional."""
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            cause = "it is a pipe or a device, which could not be read again to repeat the run"
            raise InputError(f"{cause}; save its contents in a file", str(path))
        with _open_text(path) as file:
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


def _open_text(path: Path) -> TextIO:
    import chardet

    with path.open("rb") as file:
        start = file.read(2**25)
    found = chardet.detect(
        start, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=2**25, prefer_superset=False
    )
    if not found["encoding"]:
        media = str(found["mime_type"])
        kind = next((kind for key, kind in _KINDS.items() if key in media), f"{media}, not CSV")
        raise InputError(f"the file is {kind}", str(path))
    # Escapes keep names apart that differ only in bytes beyond the part that was examined.
    return path.open(encoding=found["encoding"], errors="backslashreplace")


def _find_header(
    path: Path, file: TextIO, layouts: Sequence[Collection[str]], bare: bool
) -> tuple[str, int, list[str]]:
    """The delimiter, the row and its cells."""
    nearest = (0, 1, next(iter(layouts[0])))
    for delimiter in ",;\t|":
        file.seek(0)
        records = csv.reader(
            iter(lambda: file.readline(2**20), ""), delimiter=delimiter, skipinitialspace=True
        )
        for row, cells in enumerate(islice(records, HEADER_WITHIN), 1):
            names = set(map(fold, cells))
            for layout in layouts:
                missing = [name for name in layout if fold(name) not in names]
                if not missing:
                    # Under a lone heading, a comma is a decimal comma.
                    return delimiter if len(cells) > 1 else ";", row, cells
                if len(layout) - len(missing) > nearest[0]:
                    nearest = (len(layout) - len(missing), row, missing[0])
    if bare:
        file.seek(0)
        return ",", 0, list(layouts[0])
    examples = dict.fromkeys(" and ".join(map(quote, layouts[i])) for i in (0, -1))
    cause = f"not found; the file needs a header row that names {', or '.join(examples)}"
    raise InputError(cause, place(path, nearest[1], nearest[2]))
