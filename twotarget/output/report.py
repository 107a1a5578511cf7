"""Results as text for a terminal."""

from collections.abc import Container

import pandas as pd

from twotarget.output.columns import CELL, WORLD, problem_columns
from twotarget.output.quantities import among_best, half_width

MAX_ROWS = 200
SHORT_TABLE = 15


def summary(results: pd.DataFrame) -> str:
    """The columns that a reader wants first."""
    # With no tail, regret rests on one estimated maximum, so successes lead.
    no_tail = results["lower_bound"].isna().any() or results["successes_low"].notna().any()
    shown = results.assign(**{"±95%": half_width(results)})
    measures = ["successes", "successes_low", "successes_high"] * bool(no_tail)
    measures += ["regret", "±95%", "scaled_regret", "arms"]
    cell = [*problem_columns(results), *WORLD, *CELL, "method"]
    return aligned(shown[[*cell, *measures, "best_of"]], MAX_ROWS)


def best_m(results: pd.DataFrame) -> str:
    """For each horizon the m of least regret, and those that simulation cannot tell from it."""
    rows = []
    keys = ["reservoir", *WORLD, "policy", "horizon", "method"]
    for key, group in results.dropna(subset="m").groupby(keys, sort=False, dropna=False):
        best = group.loc[group["regret"].idxmin()]
        ties = ", ".join(str(m) for m in group["m"][among_best(group)] if m != best["m"])
        found = {
            "best m": best["m"],
            "regret": best["regret"],
            "scaled_regret": best["scaled_regret"],
        }
        rows.append(dict(zip(keys, key, strict=True)) | found | {"cannot be told from": ties})
    others = results[results["m"].isna()]
    text = aligned(pd.DataFrame(rows, dtype=object), MAX_ROWS)
    return text + (f"\n\n{summary(others)}" if len(others) else "")


def featured(allocation: pd.DataFrame, most: int) -> pd.Index:
    """The rows to show, in their order: those with the most pulls, and then the leaders."""
    return allocation["pulls"].nlargest(most, keep="first").index.sort_values()


def allocation(table: pd.DataFrame) -> str:
    shown = table.loc[featured(table, SHORT_TABLE)]
    formats = dict.fromkeys(
        ["estimate", "low", "high"], lambda rate: f"{100 * rate:#.3g}".rstrip(".") + "%"
    )
    formats |= dict.fromkeys(["successes", "trials", "pulls"], "{:,.15g}".format)
    formats |= {"chance_best": "{:.1%}".format}
    cells = shown.assign(**{name: shown[name].map(show) for name, show in formats.items()})
    text = aligned(cells, numbers=formats)
    if others := len(table) - len(shown):
        pulls = table["pulls"].sum() - shown["pulls"].sum()
        text += f"\n... and {others:,} more, with {pulls:,} of the pulls; -o writes them all"
    return text


def aligned(table: pd.DataFrame, most: int | None = None, numbers: Container[str] = ()) -> str:
    """Text to the left, and numbers, or text in `numbers`, to the right. No column is empty."""
    columns = []
    for name, column in table[:most].items():
        cells = [_cell(value) for value in column]
        if any(cells):
            pad = (
                str.ljust if isinstance(column.iloc[0], str) and name not in numbers else str.rjust
            )
            width = max(map(len, [str(name), *cells]))
            columns.append([pad(cell, width) for cell in [str(name), *cells]])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if most and len(table) > most:
        lines.append(f"... and {len(table) - most:,} more rows")
    return "\n".join(lines)


def printable(text: str) -> str:
    """A user's text on one line."""
    return "".join(c if c.isprintable() else " " for c in text)


def _cell(value: object) -> str:
    if isinstance(value, str):
        text = printable(value)
        return text if len(text) <= 60 else text[:57] + "..."
    if pd.isna(value):
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)
