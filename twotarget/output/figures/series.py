"""Which panel and series each row belongs to, and what each series looks like."""

from collections.abc import Hashable
from typing import Any

import matplotlib as mpl
import pandas as pd

from twotarget.limits import short
from twotarget.output.figures.style import COLOURS, MARKERS
from twotarget.plan.problem import LABEL_JOINT

MAX_SERIES = 40


def named(rows: pd.DataFrame, x: str) -> pd.DataFrame:
    """Add the columns `panel`, `series` and `family`."""
    if "game" in rows:
        panel, name = "opponent: " + rows["opponent"], rows["game"] + ", " + rows["policy"]
    else:
        panel, name = rows["reservoir"], rows["policy"]
    family = name.str.partition("(")[0]

    # A label that a whole panel shares, and no other does, came from its reservoir.
    head, _, rest = (part for _, part in rows["label"].str.partition(LABEL_JOINT).items())
    titled = head.ne("") & ~_varies(head, panel) & ~_varies(panel, head)
    titled &= panel.nunique() > 1 or name.nunique() > 1
    panel, label = panel.mask(titled, head), rows["label"].mask(titled, rest)
    name = name.mask(label.ne(""), label.mask(_varies(name, label), label + ": " + name))

    if x == "m":
        horizons = rows["horizon"].map(_horizon)
        name = horizons if name.nunique() == 1 else name + ", " + horizons
    else:
        needs_m = rows["m"].notna() & (label.eq("") | _varies(rows["m"], name))
        name = name.mask(needs_m, name + ", m = " + rows["m"].astype(str))
    return rows.assign(panel=panel, series=name, family=family)


def styles_for(rows: pd.DataFrame, ordered: bool) -> dict[Hashable, dict[str, Any]]:
    """One style for each series, the same in every panel. When colours run out, families share."""
    families = dict(rows.drop_duplicates("series")[["series", "family"]].to_numpy()[:MAX_SERIES])
    kinds, crowded = list(dict.fromkeys(families.values())), len(families) > len(COLOURS)
    styles = {}
    for i, (name, family) in enumerate(families.items()):
        colour: Any = COLOURS[(kinds.index(family) if crowded else i) % len(COLOURS)]
        if ordered or (crowded and len(kinds) == 1):
            colour = mpl.colormaps["viridis"](0.88 * i / max(len(families) - 1, 1))
        styles[name] = {"color": colour, "marker": MARKERS[i % len(MARKERS)]}
    return styles


def _varies(values: pd.Series, within: pd.Series) -> pd.Series:
    return values.groupby(within).transform("nunique") > 1


def _horizon(n: int) -> str:
    """Short, unless that would round it."""
    return f"n = {short(n) if float(f'{n:.3g}') == n else n}"
