"""The results table, and its CSV form."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from twotarget.errors import InputError
from twotarget.output.columns import (
    CELL,
    PROBLEMS,
    RESULTS,
    RESULTS_1,
    SAMPLES,
    WORLD,
    problem_columns,
)
from twotarget.output.migration import from_format_1, from_format_2
from twotarget.plan.cells import Cell
from twotarget.running.tally import Tally
from twotarget.sheets.formulas import escaped, unescaped
from twotarget.sheets.text import open_text

_TEXT = (*sum(PROBLEMS, ()), "policy", "label", "method", "best_of", "told")
_TYPES = (
    dict.fromkeys(RESULTS, "float64")
    | dict.fromkeys(("m", "replicates", *WORLD), "Int64")
    | dict.fromkeys(_TEXT, "str")
    | {"horizon": "int64"}
)
_STRING = pd.api.types.pandas_dtype("str")


def table(cells: list[Cell], tallies: list[Tally]) -> pd.DataFrame:
    """One row for each cell."""
    rows = [
        {
            **tally.subject.columns,
            "horizon": tally.subject.horizon,
            "method": cell.method,
            **tally.statistics,
            **tally.subject.job.columns(tally.subject.horizon, tally.statistics["regret"]),
        }
        for cell, tally in zip(cells, tallies, strict=True)
    ]
    names = [*problem_columns(rows[0]), *RESULTS]
    return pd.DataFrame({name: _column(name, [row.get(name) for row in rows]) for name in names})


def planned(cells: list[Cell]) -> pd.DataFrame:
    """The columns that are known before any work."""
    rows = [{**cell.subject.columns, "horizon": cell.subject.horizon} for cell in cells]
    return pd.DataFrame(rows, dtype=object)


def _column(name: str, values: Iterable[Any]) -> Any:
    """In its type. A missing value is empty, and a supply of `all` stays a word among numbers."""
    cells = [None if value is None or pd.isna(value) else value for value in values]
    if name in _TEXT:
        return pd.array([cell or "" for cell in cells], _STRING)
    if name == "supply":
        cells = [cell if cell in (None, "all") else int(cell) for cell in cells]
        if "all" in cells:
            return pd.Series(cells, dtype=object)
    if _TYPES[name] != "Int64":
        return np.array(cells, _TYPES[name])
    # Several times quicker than pd.array, which a small call would notice.
    known = np.array([cell or 0 for cell in cells], np.int64)
    return pd.arrays.IntegerArray(known, np.array([cell is None for cell in cells]))


def to_csv(results: pd.DataFrame) -> str:
    for name in {"label", "item"} & set(results):  # Users' own text.
        results = results.assign(**{name: [escaped(text) for text in results[name]]})
    return results.to_csv(index=False, lineterminator="\n")


def samples_csv(results: pd.DataFrame, tallies: list[Tally]) -> Iterator[str]:
    """Every simulated run's regret and pseudo-regret, a piece at a time."""
    problem = problem_columns(results)
    yield ",".join([*problem, *SAMPLES]) + "\n"
    before, after = _lines(results[[*problem, *CELL]]), _lines(results[list(WORLD)])
    for cell, world, tally in zip(before, after, tallies, strict=True):
        runs = tally.samples[[-1, 0]].T if tally.samples.size else tally.samples
        for start in range(0, len(runs), 2**14):
            piece = enumerate(runs[start : start + 2**14].tolist(), start + 1)
            yield "".join(
                f"{cell},{i},{real!r},{pseudo!r},{world}\n" for i, (real, pseudo) in piece
            )


def _lines(rows: pd.DataFrame) -> Iterator[str]:
    """Each row as CSV, with no end of line. A label may hold line breaks of its own."""
    _, *parsed = csv.reader(io.StringIO(to_csv(rows)))
    for row in parsed:
        csv.writer(line := io.StringIO(), lineterminator="\n").writerow(row)
        yield line.getvalue()[:-1]


def read_csv(path: Path) -> pd.DataFrame:
    """Results of this format or an earlier one, which a spreadsheet may have saved again."""
    try:
        with open_text(path, headings=()) as file:
            text = file.read()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(path)) from None
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        stored = pd.read_csv(
            io.StringIO(text),
            sep=delimiter,
            decimal="," if delimiter == ";" and re.search(r";\d+,\d", text) else ".",
            dtype=_TYPES | {"supply": "str"},
            keep_default_na=False,
            na_values={name: [""] for name in _TYPES if name not in _TEXT},
        )
        results = complete(stored)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"not a results file: {str(error).strip()}", str(path)) from None
    return results.assign(label=[unescaped(label) for label in results["label"]])


def complete(stored: pd.DataFrame) -> pd.DataFrame:
    """A table from outside, with every column of this format in its type."""
    problem = problem_columns(stored)
    if missing := [name for name in (*(problem or PROBLEMS[0]), *RESULTS_1) if name not in stored]:
        raise InputError(f'the table has no column "{missing[0]}"')
    if stored.empty:
        raise InputError("the table has no rows")
    absent = [None] * len(stored)
    names = [*problem, *RESULTS]
    results = pd.DataFrame({name: _column(name, stored.get(name, absent)) for name in names})
    if "exponent" not in stored:
        results = from_format_1(results, problem)
    return results if "told" in stored else from_format_2(results)
