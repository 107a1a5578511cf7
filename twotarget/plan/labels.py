"""Whether each row of a catalogue is an item of its own, when the config does not say."""

import re
from typing import Any

import numpy as np

from twotarget.config.sheets import Sheet, fold, place
from twotarget.config.tables import Table
from twotarget.errors import InputError

_MEASURE = re.compile(r"\W*(\d[\d.,'’\s]*(e[+-]?\d+)?\W*)?", re.IGNORECASE)
"""A number, a price or a percentage, or a blank such as --."""


def likeliest_label(sheet: Sheet, others: Any) -> int | None:
    """The column that best tells the rows apart, among those that name things and measure none."""
    first_count = min(set(range(len(sheet.headings))) - set(others.columns))
    candidates = []
    for column, heading in enumerate(sheet.headings):
        if column in others:
            distinct = others[column].unique()
            sample = [cell.strip() for cell in distinct[:1000] if cell]
            text = 2 * sum(not _MEASURE.fullmatch(cell) for cell in sample) > len(sample)
            # Exports put names before measures. Numbers with no heading only count the rows.
            placed = heading and (column < first_count or fold(heading).endswith("id"))
            if text or (placed and 2 * sum(map(str.isdecimal, sample)) > len(sample)):
                candidates.append((len(distinct), text, column))
    return max(candidates)[-1] if candidates else None


def refuse_repeats(table: Table) -> None:
    """Rows with one name may be one item's days, and would then pass for items that differ."""
    if table.labels is None:
        return
    names = np.sort(table.labels)
    if ((names[1:] == names[:-1]) & (names[1:] != 0)).any():
        import pandas as pd

        name = table.labels[(pd.Index(table.labels).duplicated() & (table.labels != 0)).argmax()]
        first, second = table.rows[table.labels == name][:2]
        raise InputError(
            f"the same as in row {first}, and no column tells the rows apart; to sum each item's "
            "rows, set item to the column that names it, or for one item a row, set item: row",
            place(table.path, second, table.label),
        )
