"""What a figure can show, worked out from a results table."""

from fractions import Fraction

import numpy as np
import pandas as pd

_LABELS = {
    "regret": "expected regret",
    "failure_rate": "failure rate",
    "excess": "regret in excess of the lower bound",
    "successes": "expected successes",
    "arms": "expected arms tried",
}
NAMES = (*_LABELS, "scaled_regret")


def measure(rows: pd.DataFrame, y: str) -> pd.DataFrame:
    """Add the quantity as `y`, with its interval's half-width and the lower bound on its scale."""
    n, bound, regret = rows["horizon"].astype(float), rows["lower_bound"], rows["regret"]
    rows = rows.assign(excess=regret / bound - 1)
    # An asymptotic bound far above any possible regret would only flatten the curves.
    drawn = bound.where(bound <= 2 * n)
    # Each quantity is affine in the regret.
    slope = {
        "regret": 1.0,
        "failure_rate": 1 / n,
        "scaled_regret": rows["scaled_regret"] / regret.where(regret != 0),
        "excess": 1 / bound,
        "successes": -1.0,
        "arms": np.nan,
    }[y]
    error = (rows["ci_high"] - regret) * slope
    return rows.assign(y=rows[y], error=error.abs(), bound=rows[y] + (drawn - regret) * slope)


def axis_label(rows: pd.DataFrame, y: str) -> str:
    if y != "scaled_regret":
        return _LABELS[y]
    exponents = set(rows["exponent"].dropna().round(6))
    if len(exponents) != 1:
        return "regret / its rate of growth"
    simple = Fraction(exponent := exponents.pop()).limit_denominator(12)
    if simple == Fraction(1, 2) and abs(simple - exponent) < 1e-5:
        return r"regret / $\sqrt{n}$"
    return f"regret / $n^{{{simple if abs(simple - exponent) < 1e-5 else f'{exponent:.3g}'}}}$"


def slope_note(series: pd.DataFrame) -> str:
    """The least-squares slope of regret against the horizon on log axes, for a legend."""
    series = series[series["regret"] > 0]
    if series["horizon"].nunique() < 2:
        return ""
    slope = np.polyfit(np.log(series["horizon"].astype(float)), np.log(series["regret"]), 1)[0]
    return f" (slope {slope:.2f})"
