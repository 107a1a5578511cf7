"""Rows that are worded like totals. Items may be too, so totals.py has the last word."""

import re
import zlib
from collections.abc import Collection
from enum import IntEnum
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from twotarget.arrays import Bools, Ints


class Wording(IntEnum):
    """From the least sign of a total to the surest."""

    ORDINARY = 0
    NAMELESS = 1
    ALL = 2
    """`All`, as in Meta's pivot tables. Or an audience's gender."""

    BEGINS = 3
    """`Total spend`, or `Total Recall`."""

    ENDS = 4
    """`Search total`, or `Colgate Total`."""

    ALONE = 5
    """`Total`. Or a brand, or a search term."""

    LABEL = 6
    """`Total: Account`, `Total - all ads`, `Total (5 ads)` or `Total for May`."""


_TOTAL = (
    "(?:grand |sub-?)?total[eist]?|totaal|totaux|gesamt(?:summe|ergebnis)?|insgesamt|zwischensumme"
    "|summe|summa|suma?|razem|łącznie|celkem|toplam|yhteensä|итого?|всего|合計|総計|总计|總計|합계|총계"
)
_MARK = " ?[:：(]| [-–—] | for | of "
_FORMS = {
    Wording.LABEL: rf"(?:{_TOTAL})(?:{_MARK}).*",
    Wording.ALONE: _TOTAL,
    Wording.ENDS: r".* (?:sub)?totals?:?",
    Wording.BEGINS: rf"(?:{_TOTAL}) .*",
    Wording.ALL: "all",
}
_FORM = re.compile("|".join(f"(?P<{kind.name}>{form})" for kind, form in _FORMS.items()))

# These search a whole column, whose cells are joined by NUL. Each begins with fixed text, which
# lets the search skip ahead.
_SEARCHES = (re.compile(rf"\0(?:(?:{_TOTAL})\b|all *(?=\0))"), re.compile(r"totals?:?\s*(?=\0)"))

BLANKS = ("", "-", "--", "–", "—")
"""What exports put in a cell that does not apply."""


class Worded(NamedTuple):
    """Rows that are worded like totals, with an element of each array for each."""

    rows: Ints
    wording: Ints
    column: Ints
    """Where that wording is."""

    opening: Ints
    """A checksum of how a name like `Total` or `Total: …` begins, and otherwise 0."""

    @classmethod
    def nameless(cls, rows: Ints) -> Worded:
        zeros = np.zeros(len(rows), np.int8)
        return cls(rows, zeros + Wording.NAMELESS, zeros, zeros)

    def where(self, chosen: Bools) -> Worded:
        return Worded(*(field[chosen] for field in self))


def find_worded(chunk: pd.DataFrame, columns: Collection[int]) -> Worded:
    """The rows with such a cell in any of these columns, each by its surest cell."""
    wordings, positions, openings = np.zeros((3, len(chunk)), np.uint32)
    read = cache(_read)
    for column in columns:
        cells = chunk[column].tolist()
        # A column that repeats itself, as one of days does, is soon cleared by its distinct cells.
        if len(set(cells[:1000])) < 500 and not _matches(list(set(cells))):
            continue
        for i in _matches(cells):
            wording, opening = read(cells[i])
            if wording > wordings[i]:
                wordings[i], positions[i], openings[i] = wording, column, opening
    found = Worded(chunk.index.to_numpy(), wordings, positions, openings)
    return found.where(wordings > Wording.ORDINARY)


def joined(cells: list[str]) -> str:
    """The cells with NUL between them, and nowhere else. One search then covers a column."""
    text = "\0".join(cells)
    if text.count("\0") >= len(cells):
        return "\0".join(cell.replace("\0", "") for cell in cells)
    return text


def _matches(cells: list[str]) -> list[int]:
    """The positions of the cells that may be worded like totals."""
    text = joined(["", *cells, ""]).lower()
    ends = sorted(match.end() for search in _SEARCHES for match in search.finditer(text))
    cells_passed = (text.count("\0", start, end) for start, end in pairwise([0, *ends]))
    return [count - 1 for count in accumulate(cells_passed)]


def _read(cell: str) -> tuple[Wording, int]:
    """The cell's wording, and the checksum of its opening."""
    cell = " ".join(cell.split())
    match = _FORM.fullmatch(cell.lower())
    wording = Wording[str(match.lastgroup)] if match else Wording.ORDINARY
    if wording < Wording.ALONE:
        return wording, 0
    mark = re.search(_MARK, cell)
    return wording, zlib.crc32(cell[: mark.end() if mark else None].encode())
