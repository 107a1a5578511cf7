"""What a figure or a table can show, worked out from the results."""

import math
from fractions import Fraction
from typing import get_args

import numpy as np
import pandas as pd

from twotarget.config.keys import Plot
from twotarget.errors import InputError, unknown
from twotarget.output.columns import WORLD, problem_columns

BOUND = "bound"
"""The reference curve that no policy can beat, at any horizon."""

EXACT_TO = 1e-8
"""The relative error of an exact value."""

_LABELS = {
    "regret": "expected regret",
    "failure_rate": "failure rate",
    "successes": "expected successes",
    "arms": "expected arms tried",
}


def default(rows: pd.DataFrame) -> str:
    """Regret, unless so much of it is common to the rivals that it would hide their differences.

    That is so where good arms are rare. The sign of it is that even the best row at the longest
    horizon loses over a third of what the best arm would earn.
    """
    players = rows[is_player(rows)]
    for _, group in players.groupby(problem_columns(rows)):
        last = group[group["horizon"] == group["horizon"].max()]
        rivals = len(last.drop_duplicates(["policy", "m", *WORLD])) > 1
        if rivals and (2 * last["regret"] > last["successes"]).all():
            return "successes"
    return "regret"


def is_player(rows: pd.DataFrame) -> pd.Series:
    """A reference curve has successes but tries no arms, so it is no policy."""
    return rows["arms"].notna() | rows["successes"].isna()


def measure(rows: pd.DataFrame, y: str) -> pd.DataFrame:
    """Add the quantity as `y`, and these columns on its scale.

    `below` and `above` say how far its interval reaches, and `error` is the larger of the two.
    `low` and `high` are the range that a catalogue leaves open. `bound` may be `asymptotic`.
    """
    if y not in get_args(Plot):
        raise InputError(unknown("quantity", y, get_args(Plot)))
    n, regret = rows["horizon"].astype(float), rows["regret"]
    proven, asymptotic = _proven_bound(rows)
    bound = proven.mask(asymptotic, rows["lower_bound"])
    positive = bound.where(bound > 0)
    # An asymptotic bound far above any possible regret would only flatten the curves.
    drawn = bound.where(bound <= 2 * n)
    if y == "successes":  # While it, or every policy, loses half of n, it is no guide at all.
        least = rows.groupby([*problem_columns(rows), "horizon"])["regret"].transform("min")
        drawn = drawn.mask(asymptotic & (np.maximum(bound, least) > n / 2))
    value = regret / positive - 1 if y == "excess" else rows[y]
    # Each quantity is affine in the regret.
    slope = {
        "regret": 1.0,
        "failure_rate": 1 / n,
        "scaled_regret": rows["scaled_regret"] / regret.where(regret != 0),
        "excess": 1 / positive,
        "successes": -1.0,
        "arms": np.nan,
    }[y]
    fewest, most = rows["successes_low"], rows["successes_high"]
    ranges = {"successes": (fewest, most), "failure_rate": (1 - most / n, 1 - fewest / n)}
    low, high = ranges.get(y, (np.nan, np.nan))
    ends = [(rows[end] - regret) * slope for end in ("ci_low", "ci_high")]
    return rows.assign(
        y=value,
        below=np.minimum(*ends).abs(),
        above=np.maximum(*ends).abs(),
        error=(half_width(rows) * slope).abs(),
        low=low,
        high=high,
        bound=value + (drawn - regret) * slope,
        asymptotic=asymptotic,
    )


def half_width(rows: pd.DataFrame) -> pd.Series:
    """The longer side of the regret's interval, which is lopsided near the least or the most."""
    return np.maximum(rows["regret"] - rows["ci_low"], rows["ci_high"] - rows["regret"])


def _proven_bound(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The regret of each row's `bound` row, and whether its reservoir and world have none at all.

    So one line never changes from one yardstick to the other.
    """
    world = rows[[*problem_columns(rows), *WORLD]].fillna({"batch": 1}).astype(object).map(str)
    keys = [world[name] for name in world]
    bounds = rows["regret"].where(rows["policy"] == BOUND)
    at_horizon = bounds.groupby([*keys, rows["horizon"]]).transform("max")
    return at_horizon, bounds.groupby(keys).transform("count") == 0


def description(rows: pd.DataFrame, y: str) -> str:
    """Of `measure`d rows' quantity. Any mathematics is between dollar signs."""
    if y == "excess":
        return f"regret in excess of the {'lower ' * bool(rows['asymptotic'].any())}bound"
    if y != "scaled_regret":
        return _LABELS[y]
    exponents = set(rows["exponent"].dropna().round(6))
    if len(exponents) != 1:
        return "regret / its rate of growth"
    simple = Fraction(exponent := exponents.pop()).limit_denominator(12)
    if simple == Fraction(1, 2) and abs(simple - exponent) < 1e-5:
        return r"regret / $\sqrt{n}$"
    return f"regret / $n^{{{simple if abs(simple - exponent) < 1e-5 else f'{exponent:.3g}'}}}$"


def among_best(rows: pd.DataFrame) -> pd.Series:
    """Which rows have the least regret, or cannot be told from it at 95%."""
    best = rows["regret"].idxmin()
    # A single run says nothing of its spread.
    widths = half_width(rows).fillna(math.inf).mask(rows["method"] != "simulate", 0)
    widths = widths.clip(lower=EXACT_TO * rows["regret"].abs())
    # Cells are independent, so the half-widths of their difference add in squares.
    return rows["regret"] - rows["regret"][best] <= np.hypot(widths, widths[best])


def most_precise(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Of the rows that agree on these columns, the exact one or else the one with the most runs."""
    runs = rows["replicates"].astype(float).fillna(math.inf)
    return rows.loc[runs.groupby([rows[name] for name in by], sort=False).idxmax()]
