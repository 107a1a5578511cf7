"""The items of an allocation, from a file or a DataFrame."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from twotarget.arrays import Floats
from twotarget.catalogue import Columns, Items, many, read_items
from twotarget.config import values
from twotarget.config.document import from_python
from twotarget.errors import InputError, Spelling, quote, unknown
from twotarget.limits import MAX_POOL, MAX_PULLS, short
from twotarget.sheets.formulas import unescaped
from twotarget.sheets.sheet import Source, Text
from twotarget.sheets.table import NoRows

type Counts = str | PathLike[str] | pd.DataFrame | None

_ARGUMENTS = ("item", "successes", "trials", "rate", "bad_rows")

_NO_NAME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b[\d\W]*|[\d\W]+[.,]\d\d ?[A-Z]{3}")
"""A date, or an amount such as 12.20 USD."""


@dataclass(frozen=True)
class Report:
    """By item, in the order of the file."""

    names: list[str]
    successes: Floats
    trials: Floats

    summary: str = "No counts yet"
    """What was read, for the user to check against what they know of the file."""

    complete: bool = True
    """Whether no row was left out."""


NO_COUNTS = Report([], np.zeros(0), np.zeros(0))


def read_report(counts: Counts, columns: dict[str, Any], spell: Spelling) -> Report:
    """`columns` are the parameters of a catalogue."""
    for name in columns.keys() - set(_ARGUMENTS):
        raise InputError(unknown("argument", name, _ARGUMENTS))
    given = {name: str(value) for name, value in columns.items() if value is not None}
    bad_rows = from_python(given.pop("bad_rows", "refuse"), spell("bad_rows"))
    skip = values.convert(bad_rows, Literal["refuse", "skip"]) == "skip"
    if (source := _source(counts)) is None:
        return NO_COUNTS
    try:
        items = read_items(source, Columns(**given, spell=spell), skip, with_names=True)
    except NoRows:
        return NO_COUNTS

    if items.exact:
        raise InputError("rates alone do not say how sure they are; name the trials", str(source))
    if len(items.trials) > MAX_POOL or items.trials.sum() > MAX_PULLS:
        limits = f"{short(MAX_POOL)} items, and {short(MAX_PULLS)} trials in all"
        raise InputError(f"the limits are {limits}", str(source))
    if "item" not in given and items.names and all(map(_NO_NAME.fullmatch, items.names)):
        cause = f"only {quote(items.name_column)} tells the rows apart, and it holds no names"
        raise InputError(f"{cause}; set {spell('item')} to the column that does", str(source))
    summary = f"{source}: {_summary(items)}"
    return Report(_names(items, counts), items.successes, items.trials, summary, not items.left_out)


def _source(counts: Counts) -> Source | None:
    """A DataFrame is read as the file that it would save, so that the same rules hold for both."""
    if isinstance(counts, pd.DataFrame):
        table = counts.convert_dtypes()
        texts = dict.fromkeys(table.select_dtypes("string"), "")
        index_is_a_column = any(counts.index.names) or counts.index.dtype.kind not in "iuf"
        text = table.fillna(texts).to_csv(index=index_is_a_column, na_rep="NaN")
        return Text("counts", text) if len(counts) else None
    if counts is None or isinstance(counts, str | PathLike):
        return None if counts is None else Path(counts)
    raise InputError(f"expected a path or a DataFrame, not {type(counts).__name__}", "counts")


def _names(items: Items, counts: Counts) -> list[str]:
    """An item that has no name is known by its row: by its label, or else by its number."""
    names, rows = items.names or [""] * len(items.trials), items.first_rows
    if isinstance(counts, pd.DataFrame):
        labels = counts.index[rows - 2]  # The header is row 1.
        return [name or str(label) for name, label in zip(names, labels, strict=True)]
    return [unescaped(name) or f"row {row}" for name, row in zip(names, rows, strict=True)]


def _summary(items: Items) -> str:
    summary = f"{many(items.rows_read, 'row')}, {many(len(items.trials), 'item')}"
    if items.name_column:
        summary += f" named in {quote(items.name_column)}"
    if trials := items.trials.sum():
        summary += f", {items.successes.sum():,.15g} successes in {trials:,.0f} trials"
    if untried := int((items.trials == 0).sum()):
        summary += f"; {untried:,} with no trials yet"
    if items.left_out:
        summary += f"; left out {', '.join(items.omissions())}"
    if "closing line" in items.left_out:
        summary += " (a new item needs a 0 for its trials)"
    if row := items.doubts.sum_at_an_end:
        summary += f"; row {row} is the sum of the others, so if it is an item, move it among them"
    return summary
