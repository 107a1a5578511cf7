"""What a catalogue's text says: which rows have the same name, and which may be totals."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from twotarget.arrays import Bools, Floats, Ints
from twotarget.catalogue.columns import Columns
from twotarget.catalogue.rows import Requirement
from twotarget.catalogue.wording import BLANKS, Worded, Wording, find_worded, joined
from twotarget.errors import InputError
from twotarget.sheets.sheet import Sheet, fold, place

SAMPLE = 1000
"""The cells of a column that decide whether it holds names, and whether it is always filled."""

NAMELESS = hash("")

_MEASURE = re.compile(r"\W*(\d[\d.,'’\s]*(e[+-]?\d+)?\W*)?", re.IGNORECASE)
"""A number, a price or a percentage, or a blank such as --."""

_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""Soft hyphens, spaces of no width and marks of direction. Joiners change a word, and stay."""

_TYPOGRAPHIC = re.compile(r"[\ufb00-\ufb06\uff01-\uffee]+")
"""Ligatures, and full- and half-width forms. NFKC on all of a name would also turn x² into x2."""

_ODD_SPACES = re.compile(r"[^\S ]|  ")


def as_they_look(cells: list[str]) -> list[str]:
    """One spelling for names that differ only in their spaces, or in how Unicode writes them."""
    text = joined(cells)
    if text.isascii():
        odd_spaces = any(space in text for space in ("  ", "\t", "\n"))
    else:
        text = _TYPOGRAPHIC.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        cells, odd_spaces = text.split("\0"), bool(_ODD_SPACES.search(text))
    return [" ".join(cell.split()) for cell in cells] if odd_spaces else list(map(str.strip, cells))


class Suspects(NamedTuple):
    """Rows that may be totals, with an element of each array for each."""

    worded: Worded
    plain: Bools
    """Its name is `Total`, or any of its cells is like `Total: …`."""

    gaps: Bools
    """It is blank in a column of names or labels that items fill."""

    def among(self, rows: Ints) -> Suspects:
        kept = np.isin(self.worded.rows, rows, kind="table")
        return Suspects(self.worded.where(kept), self.plain[kept], self.gaps[kept])


class NameReader:
    """Keeps a 64-bit hash of each row's name, which takes an eighth of the text's memory."""

    def __init__(
        self, sheet: Sheet, columns: Columns, counted: Collection[int], keep_text: bool
    ) -> None:
        """`counted` are the positions of the columns of successes and trials."""
        self._sheet, self._counted, self._summed = sheet, counted, columns.summed
        self._spell = columns.spell
        self.column = sheet.column(columns.item) if columns.item and columns.summed else None
        self._hashes = np.zeros(sheet.most_rows + 1, np.int64)  # By row number, as is the text.
        self._texts = np.empty(sheet.most_rows + 1, object) if keep_text else None
        self._others = [column for column in range(len(sheet.headings)) if column not in counted]
        self._sampled = 0
        self._worded: list[Worded] = []
        self._blank_rows: dict[int, list[Ints]] = {}  # Of suspects, in each column that items fill.

    def add(self, chunk: pd.DataFrame) -> None:
        worded = find_worded(chunk, self._others)
        if self._sampled < SAMPLE:
            items = chunk.drop(worded.rows[worded.wording > Wording.ALL])
            self._learn_columns(chunk, items if len(items) or self._sampled else chunk)
        self._note(chunk, worded)
        if self.column is not None:
            names = as_they_look(chunk[self.column].tolist())
            rows, hashes = chunk.index.to_numpy(), np.fromiter(map(hash, names), np.int64)
            self._hashes[rows] = hashes
            if self._texts is not None:
                self._texts[rows] = chunk[self.column].str.strip()
            nameless = rows[np.isin(hashes, list(map(hash, BLANKS)))]
            nameless = np.setdiff1d(nameless, worded.rows, assume_unique=True)
            self._worded.append(Worded.nameless(nameless))

    def suspects(self) -> Suspects:
        worded = Worded(*map(np.concatenate, zip(*self._worded, strict=True)))
        in_name = (worded.wording == Wording.ALONE) & (worded.column == self.column)
        blank = [rows for column in self._blank_rows.values() for rows in column]
        gaps = np.isin(worded.rows, np.concatenate([worded.rows[:0], *blank]))
        return Suspects(worded, in_name | (worded.wording == Wording.LABEL), gaps)

    def hashes(self, rows: Ints) -> Ints:
        """Equal just for equal names. They vary from one process to the next."""
        return self._hashes[rows]

    def texts(self, rows: Ints) -> list[str] | None:
        return None if self._texts is None or self.column is None else self._texts[rows].tolist()

    def requirements(self, rows: Ints) -> list[Requirement]:
        """Rows can be summed by name only if each has one."""
        if not self._summed:
            return []
        return [Requirement(self.hashes(rows) != NAMELESS, self.heading, "the cell is empty")]

    def shared(self, rows: Ints, others: Ints) -> bool:
        """Whether any of these rows is to be summed, by its name, with one of the others."""
        return self._summed and bool(np.isin(self.hashes(others), self.hashes(rows)).any())

    def any_repeat(self, rows: Ints) -> bool:
        if self.column is None:
            return False
        names = self.hashes(rows)
        names.sort()
        return bool(((names[1:] == names[:-1]) & (names[1:] != NAMELESS)).any())

    def repeat_error(self, rows: Ints) -> InputError:
        """Rows with one name may be one item's days, and would then pass for items that differ."""
        names = self.hashes(rows)
        name = names[(pd.Index(names).duplicated() & (names != NAMELESS)).argmax()]
        first, second = rows[names == name][:2]
        return InputError(
            f"the same as in row {first}, and no column tells the rows apart; to sum each item's "
            f"rows, set {self._spell('item')} to the column that names it, "
            f"or for one item a row, set {self._spell('item', 'row')}",
            place(self._sheet.path, second, self.heading),
        )

    @property
    def heading(self) -> str:
        return "" if self.column is None else self._sheet.headings[self.column].strip()

    def _learn_columns(self, chunk: pd.DataFrame, items: pd.DataFrame) -> None:
        """`items` are the rows of the chunk that are not worded like totals."""
        if not self._sampled:
            self._choose_labels(chunk, items)
        sample = items.iloc[: SAMPLE - self._sampled]
        self._sampled += len(sample)
        if self.column is not None:  # A row with no name may be a summary.
            sample = sample[~sample[self.column].str.strip().isin(BLANKS)]
        blank = _blanks(sample, self._blank_rows)
        for column in blank.columns[blank.any()]:
            self._blank_rows.pop(column, None)

    def _choose_labels(self, chunk: pd.DataFrame, items: pd.DataFrame) -> None:
        """Labels are the columns that name things and measure none.

        Unless the user chose a column of names, it is the label that best tells the items apart.
        Among equals it is the one headed "item", or else the first.
        """
        ranks = {}
        for column in self._others:
            heading, distinct = self._sheet.headings[column], items[column].unique()
            sample = [cell.strip() for cell in distinct[:SAMPLE] if cell]
            text = 2 * sum(not _MEASURE.fullmatch(cell) for cell in sample) > len(sample)
            # Exports put names before measures. Numbers with no heading only count the rows.
            placed = heading and (column < min(self._counted) or fold(heading).endswith("id"))
            numbered = placed and 2 * sum(map(str.isdecimal, sample)) > len(sample)
            if (is_item := fold(heading) == "item") or text or numbered:
                ranks[column] = (len(distinct), is_item, chunk[column].nunique(), text, -column)
        self._blank_rows = {column: [] for column in ranks}
        if self.column is None and ranks:
            self.column = max(ranks, key=ranks.__getitem__)

    def _note(self, chunk: pd.DataFrame, worded: Worded) -> None:
        self._worded.append(worded)
        if len(rows := worded.rows[worded.wording > Wording.ALL]):
            for column, blank in _blanks(chunk.loc[rows], self._blank_rows).items():
                self._blank_rows[column].append(rows[blank.to_numpy()])


def _blanks(rows: pd.DataFrame, columns: Collection[int]) -> pd.DataFrame:
    return rows[list(columns)].map(str.strip).isin(BLANKS)


class Groups(NamedTuple):
    """Rows that belong together. Results come in the order of each group's first row."""

    order: Ints
    """Puts each group's rows next to one another."""

    starts: Ints
    """Where each group begins, once the rows are in that order."""

    by_first_row: Ints

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values[self.order], self.starts)[self.by_first_row]

    def least(self, values: Ints) -> Ints:
        return np.minimum.reduceat(values[self.order], self.starts)[self.by_first_row]


def group_equal(keys: Ints) -> Groups:
    # 32 bits hold any position, in half the memory.
    order = np.argsort(keys).astype(np.int32)
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])).astype(np.int32)
    del keys
    return Groups(order, starts, np.argsort(np.minimum.reduceat(order, starts)).astype(np.int32))
