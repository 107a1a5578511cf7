"""The results table, and its CSV form."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from twotarget.errors import InputError
from twotarget.plan.cells import Cell
from twotarget.running.tally import Tally

PROBLEM = ("reservoir", "game", "opponent")
CELL = ("policy", "m", "horizon", "label")
MEASURES = (
    *("regret", "stderr", "ci_low", "ci_high", "successes", "failure_rate"),
    *("scaled_regret", "limit", "lower_bound", "arms", "q05", "median", "q95"),
)
COLUMNS = (*CELL, "method", "replicates", *MEASURES)
_TYPES = {"m": "Int64", "horizon": "int64", "replicates": "Int64"} | dict.fromkeys(
    MEASURES, "float64"
)

# A spreadsheet would run text that opens like a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_ESCAPED = re.compile(r"^'(?='*[=+\-@\t\r])")


def table(cells: list[Cell], tallies: list[Tally]) -> pd.DataFrame:
    """One row for each cell."""
    rows = [
        {
            **cell.subject.columns,
            "horizon": cell.subject.horizon,
            "method": cell.method,
            **tally.statistics,
            **tally.subject.job.columns(cell.subject.horizon, tally.statistics["regret"]),
        }
        for cell, tally in zip(cells, tallies, strict=True)
    ]
    names = [name for name in PROBLEM if name in rows[0]] + list(COLUMNS)
    columns = {name: [row.get(name) for row in rows] for name in names}
    return pd.DataFrame(
        {k: pd.array(v, _TYPES[k]) if k in _TYPES else v for k, v in columns.items()}
    )


def problem_columns(results: pd.DataFrame) -> list[str]:
    return [name for name in PROBLEM if name in results]


def to_csv(results: pd.DataFrame) -> str:
    if "label" in results:
        results = results.assign(label=[_FORMULA.sub("'", label) for label in results["label"]])
    return results.to_csv(index=False, lineterminator="\n")


def samples_csv(results: pd.DataFrame, tallies: list[Tally]) -> Iterator[str]:
    """Every simulated run's regret, a piece at a time."""
    header, *cells = csv.reader(io.StringIO(to_csv(results[[*problem_columns(results), *CELL]])))
    yield ",".join([*header, "replicate", "regret"]) + "\n"
    for cell, tally in zip(cells, tallies, strict=True):
        csv.writer(line := io.StringIO(), lineterminator="\n").writerow(cell)
        prefix = line.getvalue()[:-1]
        for start in range(0, len(tally.samples), 2**14):
            regrets = enumerate(tally.samples[start : start + 2**14].tolist(), start + 1)
            yield "".join(f"{prefix},{number},{regret!r}\n" for number, regret in regrets)


def read_csv(path: Path) -> pd.DataFrame:
    """Results as `to_csv` wrote them."""
    try:
        results = pd.read_csv(
            path,
            dtype=dict.fromkeys([*PROBLEM, "policy", "label", "method"], str) | _TYPES,
            keep_default_na=False,
            na_values={name: [""] for name in _TYPES},
        )
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(path)) from None
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"not a results file: {str(error).strip()}", str(path)) from None
    missing = [name for name in COLUMNS if name not in results]
    if missing or not problem_columns(results) or results.empty:
        lack = f'no column "{(missing or PROBLEM)[0]}"' if len(results) else "no rows"
        raise InputError(f"not a results file: it has {lack}", str(path))
    return results.assign(label=[_ESCAPED.sub("", label) for label in results["label"]])
