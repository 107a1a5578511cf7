"""From a user's counts and arguments to the table of the next batch."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from twotarget.bandit.empirical.allocation import Campaign, allocate
from twotarget.catalogue import Columns, Items, many, read_items
from twotarget.catalogue.names import as_they_look
from twotarget.config import values
from twotarget.config.document import from_python
from twotarget.errors import InputError, quote, unknown
from twotarget.limits import MAX_HORIZON, MAX_POOL, short
from twotarget.registry import Within
from twotarget.sheets.sheet import Text
from twotarget.sheets.table import NoRows

MAX_PULLS = 10**15
"""In a batch, and in all the counts together. Floats hold every whole number up to 9e15."""

type Counts = str | PathLike[str] | pd.DataFrame | None
type Names = Iterable[object] | str


@dataclass(frozen=True)
class Allocation:
    table: pd.DataFrame
    """A row for each item, leaders first."""

    read: str
    """What was read, for the user to check against what they know of the file."""

    complete: bool
    """Whether no row was left out."""


def next_batch(
    counts: Counts,
    pulls: object,
    remaining: object,
    add: Names,
    without: Names,
    columns: dict[str, Any],
    flag: str = "",
) -> Allocation:
    """`flag` goes before an argument's name in a message."""
    batch = _whole(pulls, f"{flag}pulls", MAX_PULLS)
    left = None if remaining is None else _whole(remaining, f"{flag}remaining", MAX_HORIZON)
    if left is not None and left < batch:
        cause = f"{left:,} is below {flag}pulls, {batch:,}; it counts this batch too"
        raise InputError(cause, f"{flag}remaining")
    added, withheld = _names(add), _names(without)
    source = _source(counts)
    items = _read(source, columns, may_be_empty=bool(added))
    names = [*_listed_names(items), *added]
    keys = as_they_look(names)
    _check_added(added, keys, f"{flag}add")
    playable = _playable(withheld, keys, f"{flag}without")

    successes, trials = (np.pad(x, (0, len(added))) for x in (items.successes, items.trials))
    is_added = np.arange(len(names)) >= len(items.trials)
    # Sorted, so that ties fall the same way in whatever order the items came.
    by_name = sorted(range(len(keys)), key=lambda i: (keys[i], successes[i], trials[i]))
    order = np.array(by_name)
    campaign = Campaign(successes[order], trials[order], playable[order], is_added[order])
    found, shares = allocate(campaign, batch, left)

    whole = not (successes % 1).any()
    table = pd.DataFrame(
        {
            "item": pd.array([names[i] for i in by_name], "str"),
            "successes": campaign.successes.astype(np.int64) if whole else campaign.successes,
            "trials": campaign.trials.astype(np.int64),
            **found._asdict(),
            "pulls": shares,
        }
    )
    leaders_first = np.lexsort((-shares, -found.estimate, ~campaign.playable))
    table = table.iloc[leaders_first].reset_index(drop=True)
    return Allocation(table, _report(source, items), not items.left_out)


def _whole(value: object, name: str, most: int) -> int:
    return values.convert(from_python(value, name), Annotated[int, Within(1, most)])


def _names(given: Names) -> list[str]:
    return [str(name).strip() for name in ([given] if isinstance(given, str | int) else given)]


def _source(counts: Counts) -> Path | Text | None:
    """A DataFrame is read as the file that it would save, so that the same rules hold for both."""
    if isinstance(counts, pd.DataFrame):
        index_has_names = any(counts.index.names) or counts.index.dtype.kind != "i"
        text = counts.convert_dtypes().to_csv(index=index_has_names, na_rep="NaN")
        return Text("counts", text) if len(counts) else None
    if counts is None or isinstance(counts, str | PathLike):
        return None if counts is None else Path(counts)
    raise InputError(f"expected a path or a DataFrame, not {type(counts).__name__}", "counts")


def _read(source: Path | Text | None, columns: dict[str, Any], may_be_empty: bool) -> Items:
    known = ("item", "successes", "trials", "rate", "bad_rows")
    for name in columns.keys() - set(known):
        raise InputError(unknown("argument", name, known))
    given = {name: str(value) for name, value in columns.items() if value is not None}
    bad_rows = from_python(given.pop("bad_rows", "refuse"), "bad_rows")
    skip = values.convert(bad_rows, Literal["refuse", "skip"]) == "skip"
    try:
        if source is None:
            raise NoRows("there are no items; give their counts, or add some")
        items = read_items(source, Columns(**given), skip, with_names=True)
    except NoRows:
        if may_be_empty:
            return Items(
                np.zeros(0), np.zeros(0), np.zeros(0, int), [], False, 0, {}, np.zeros(0, int)
            )
        raise
    if items.exact:
        raise InputError("rates alone do not say how sure they are; name the trials", str(source))
    if len(items.trials) > MAX_POOL or items.trials.sum() > MAX_PULLS:
        limits = f"{short(MAX_POOL)} items, and {short(MAX_PULLS)} trials in all"
        raise InputError(f"the limits are {limits}", str(source))
    return items


def _listed_names(items: Items) -> list[str]:
    """An item that has no name is known by its row."""
    names = items.names or [""] * len(items.trials)
    return [name or f"row {row}" for name, row in zip(names, items.first_rows, strict=True)]


def _check_added(added: list[str], keys: list[str], where: str) -> None:
    """The keys of the added items come last."""
    first = len(keys) - len(added)
    listed, seen = set(keys[:first]), set()
    for name, key in zip(added, keys[first:], strict=True):
        if not key:
            raise InputError("an item needs a name", where)
        if key in listed or key in seen:
            cause = "is given twice" if key in seen else "is already among the counts"
            raise InputError(f"{quote(name)} {cause}", where)
        seen.add(key)


def _playable(withheld: list[str], keys: list[str], where: str) -> Any:
    unwanted = set(as_they_look(withheld))
    for name in sorted(unwanted.difference(keys)):
        raise InputError(unknown("item", name, keys[:10_000]), where)
    playable = np.array([key not in unwanted for key in keys])
    if not playable.any():
        raise InputError("this leaves no item to play", where)
    return playable


def _report(source: Path | Text | None, items: Items) -> str:
    successes, trials = items.successes.sum(), items.trials.sum()
    report = f"{many(items.rows_read, 'row')}, {many(len(items.trials), 'item')}"
    if trials:
        report += f", {successes:,.15g} successes in {trials:,.0f} trials"
    if untried := int((items.trials == 0).sum()):
        report += f"; {untried:,} with no trials yet"
    if items.left_out:
        report += f"; left out {', '.join(items.omissions())}"
    if "closing line" in items.left_out:
        report += " (a new item needs a 0 for its trials)"
    return f"{source}: {report}" if source else "No counts yet"
