"""The policy that a user names as a baseline, and each row's difference from it."""

import re

import numpy as np
import pandas as pd

from twotarget.config import syntax
from twotarget.errors import InputError, quote
from twotarget.output import naming, parameters, quantities
from twotarget.output.report import printable
from twotarget.plan import built_in
from twotarget.plan.problem import LABEL_JOINT
from twotarget.registry import canonical


def find(rows: pd.DataFrame, wanted: str) -> pd.Series:
    """Which rows are of the policy that is meant, of which a `block` may have only one.

    Its `name` in the table comes first, then its label, and then any call that fits it.
    """
    wanted = wanted.removesuffix(naming.TOLD).strip()
    names = rows["name"].str.removesuffix(f" {naming.TOLD}")
    labels = rows["label"].map(lambda label: label.rpartition(LABEL_JOINT)[2])
    calls = zip(rows["policy"], rows["m"], rows["best_of"], strict=True)
    readings = (
        names == wanted,
        names.map(_loosely) == _loosely(wanted),
        labels.ne("") & (labels.map(_loosely) == _loosely(wanted)),
        pd.Series([_fits(wanted, *call) for call in calls], rows.index),
    )
    for matches in readings:
        if names[matches].groupby(rows["block"]).nunique().max() > 1:
            raise InputError(f"{quote(wanted)} could be {_either(names[matches])}", "--against")
        if matches.any():
            return names.isin(names[matches])
    raise InputError(f"no policy here is {quote(wanted)}; choose {_either(names)}", "--against")


def differences(rows: pd.DataFrame, is_baseline: pd.Series) -> pd.DataFrame:
    """`measure`d rows less the baseline's row of the same `block` and horizon, if there is one.

    `distinct` says that the difference's interval leaves out zero.
    """
    # A simulated value with no interval, as from one run, could be anything.
    exact = rows["method"] != "simulate"
    own = rows.assign(error=rows["error"].mask(exact, 0))[["y", "error"]]
    cell = [rows["block"], rows["horizon"]]
    base = own.where(is_baseline).groupby(cell).transform("first")
    difference = own["y"] - base["y"]
    # Cells are independent, so the half-widths of their difference add in squares.
    error = np.hypot(own["error"], base["error"])
    rounding = quantities.EXACT_TO * np.maximum(own["y"].abs(), base["y"].abs())
    return rows.assign(
        y=difference.mask(difference.abs() <= rounding, 0),
        error=error.mask(error == 0),
        distinct=difference.abs() > error + rounding,
        low=np.nan,
        high=np.nan,
    )


def _fits(wanted: str, policy: str, m: int | None, best_of: str) -> bool:
    """Whether the call names this policy, with some or all of its settings, in any order."""
    if not (call := syntax.call(wanted)):
        return False
    written = parameters.parse(best_of or policy, "policy")  # Winners differ from cell to cell.
    stated = dict(written.arguments) if pd.isna(m) else {"m": str(m)} | dict(written.arguments)
    settings = built_in.defaults(written.name) | stated

    def holds(key: str, text: str) -> bool:
        if not key:
            return any(_same(text, value) for value in stated.values())
        return any(_loosely(key) == _loosely(k) and _same(text, v) for k, v in settings.items())

    arguments = map(syntax.argument, call[1])
    return _loosely(call[0]) == _loosely(written.name) and all(holds(*one) for one in arguments)


def _same(one: str, other: str) -> bool:
    number = parameters.number(one)
    return _loosely(one) == _loosely(other) or (
        number is not None and number == parameters.number(other)
    )


def _loosely(text: str) -> str:
    """Case does not matter, nor do spaces around punctuation."""
    return canonical(re.sub(r"\s*([=,()\[\]])\s*", r"\1", text))


def _either(names: pd.Series) -> str:
    return " or ".join(f'"{printable(name)}"' for name in names.unique())
