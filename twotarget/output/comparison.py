"""Policies against horizons, as the cells of a table for a paper."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from twotarget.errors import InputError
from twotarget.output import baseline, naming, parameters, quantities
from twotarget.output.columns import WORLD, problem_columns

NAMES = 2
"""The columns that name a row: its block and its policy. The rest hold numbers."""

MISSING = "n/a"


class Entry(NamedTuple):
    text: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Comparison:
    header: list[Entry]
    rows: list[list[Entry]]
    caption: str
    """Ours, so that any dollar signs in it enclose mathematics."""


def compare(results: pd.DataFrame, y: str, against: str | None = None) -> Comparison:
    """A block of rows for each problem and world. Policies compete within a block's column.

    With `against`, that policy keeps its values and the others give their differences from it.
    """
    stated, problem = parameters.stated(results), problem_columns(results)
    title, name = naming.titles_and_names(stated, problem)
    block = naming.joined([title, *(naming.condition(stated, column) for column in WORLD)])
    name = naming.marked(name, results["told"])
    rows = quantities.measure(results, y).assign(block=block, name=name).dropna(subset="y")
    if rows.empty:
        raise InputError(f"no row has a value for {y}")
    rows = quantities.most_precise(rows, ["block", "name", "horizon"])
    rows, notes = _with_best(rows, y) if against is None else _with_baseline(rows, y, against)

    horizons = sorted(set(rows["horizon"]))
    body = []
    for heading, group in rows.groupby("block", sort=False):
        for i, (policy, series) in enumerate(group.groupby("name", sort=False)):
            found = {row.horizon: Entry(row.text, row.bold) for row in series.itertuples()}
            names = [Entry("" if i else heading), Entry(policy)]
            body.append(names + [found.get(n, Entry()) for n in horizons])
            for parameter, values in _winning_settings(series).items():
                names = [Entry(), Entry(f"winning {parameter}")]
                body.append(names + [Entry(values.get(n, "")) for n in horizons])
    header = [", ".join(problem), "policy", *(f"n = {naming.count(str(n))}" for n in horizons)]
    return Comparison([Entry(text) for text in header], body, _caption(rows, y, notes))


def _with_best(rows: pd.DataFrame, y: str) -> tuple[pd.DataFrame, list[str]]:
    """The rows with their `text` and whether it is `bold`, and the notes that explain them."""
    bold = rows.index.isin(_winners(rows) if y != "arms" else set())
    notes = ["In bold, the best and those that cannot be told from it."] if bold.any() else []
    return rows.assign(text=[_text(row, y) for row in rows.itertuples()], bold=bold), notes


def _with_baseline(rows: pd.DataFrame, y: str, against: str) -> tuple[pd.DataFrame, list[str]]:
    """The same, for differences from a baseline."""
    is_baseline = baseline.find(rows, against)
    own, others = rows[is_baseline], baseline.differences(rows, is_baseline)[~is_baseline]
    own = own.assign(
        text=[_text(row, y) for row in own.itertuples()],
        bold=False,
        name=own["name"] + " (baseline)",
    )
    texts = [
        MISSING if pd.isna(row.y) else _text(row, y, signed=True) for row in others.itertuples()
    ]
    others = others.assign(text=texts, bold=others["distinct"])
    notes = [
        "The baseline's row gives its own value, and the others give theirs minus that.",
        "In bold, a difference that has no sampling error, or whose interval leaves out zero.",
    ]
    if MISSING in texts:
        notes.append(f"{MISSING} means that the baseline has no value there.")
    if (others["y"].abs().gt(0) & others["error"].isna() & ~others["distinct"]).any():
        notes.append("A simulated difference with no ± has no interval, so it is never bold.")
    return pd.concat([own, others]).loc[rows.index], notes


def _winners(rows: pd.DataFrame) -> set[int]:
    players = rows[quantities.is_player(rows)]
    contests = (group for _, group in players.groupby(["block", "horizon"]) if len(group) > 1)
    return {index for group in contests for index in group.index[quantities.among_best(group)]}


def _winning_settings(series: pd.DataFrame) -> dict[str, dict[int, str]]:
    """For each list in a `best` entry, the value that won at each horizon."""
    found: dict[str, dict[int, str]] = {}
    for row in series.itertuples():
        setting = {"m": str(row.m)} | parameters.parse(row.policy, "policy").singles
        for name in parameters.parse(row.best_of, "policy").lists:
            if name in setting:
                found.setdefault(name, {})[row.horizon] = setting[name]
    return found


def _text(row: Any, y: str, signed: bool = False) -> str:
    """To the second digit of its interval's half-width, or else to four digits."""
    scale, unit = (100, "%") if y == "excess" else (1, "")
    uncertain = row.error > quantities.EXACT_TO * abs(row.y)
    size, digits = (row.error, 2) if uncertain else (abs(row.y), 4)
    places = max(0, digits - 1 - math.floor(math.log10(scale * size))) if size else 0

    def number(value: float) -> str:
        return f"{scale * value:z,.{places}f}{unit}".replace("-", "−")

    text = "+" * (signed and row.y > 0) + number(row.y)
    text += f" ± {number(row.error)}" if row.error >= 0 else ""
    return text + (f" ({number(row.low)} to {number(row.high)})" if row.high >= row.low else "")


def _caption(rows: pd.DataFrame, y: str, notes: list[str]) -> str:
    quantity = quantities.description(rows, y)
    marks = [
        (rows["error"].notna().any(), "After ±, the half-width of a 95% interval."),
        (rows["low"].notna().any(), "In brackets, the range that the data leave open."),
    ]
    sentences = [f"{quantity[0].upper()}{quantity[1:]}."]
    sentences += [text for present, text in marks if present] + notes
    if rows["told"].eq("reservoir").any():
        sentences.append(f"{naming.TOLD_NOTE}.")
    return " ".join(sentences)
