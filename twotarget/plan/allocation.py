"""From a user's counts and arguments to the table of the next batch."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from twotarget.arrays import Bools
from twotarget.bandit.empirical.allocation import Campaign, allocate
from twotarget.catalogue.names import as_they_look
from twotarget.config import values
from twotarget.config.document import from_python
from twotarget.errors import InputError, Spelling, quote, unknown
from twotarget.limits import MAX_HORIZON, MAX_PULLS
from twotarget.plan.counts import Counts, Report, read_report
from twotarget.registry import Within

type Names = Iterable[object] | None


@dataclass(frozen=True)
class Allocation:
    table: pd.DataFrame
    """A row for each item, leaders first."""

    report: Report


def next_batch(
    counts: Counts,
    pulls: object,
    remaining: object,
    add: Names,
    without: Names,
    columns: dict[str, Any],
    spell: Spelling,
) -> Allocation:
    batch = _whole(pulls, spell("pulls"), MAX_PULLS)
    left = None if remaining is None else _whole(remaining, spell("remaining"), MAX_HORIZON)
    if left is not None and left < batch:
        cause = f"{left:,} is below {spell('pulls')}, {batch:,}; it counts this batch too"
        raise InputError(cause, spell("remaining"))
    added, withheld = _names(add), _names(without)
    report = read_report(counts, columns, spell)
    if not (names := [*report.names, *added]):
        raise InputError(f"there are no items; give their counts, or name some in {spell('add')}")
    keys = as_they_look(names)
    _check_added(added, keys, spell("add"))
    playable = _playable(withheld, keys, spell("without"))

    successes, trials = (np.pad(x, (0, len(added))) for x in (report.successes, report.trials))
    is_added = np.arange(len(names)) >= len(report.names)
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
    return Allocation(table, report)


def _whole(value: object, name: str, most: int) -> int:
    return values.convert(from_python(value, name), Annotated[int, Within(1, most)])


def _names(given: Names) -> list[str]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    listed: Any = given if several else [] if given is None else [given]
    return [str(name).strip() for name in listed]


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


def _playable(withheld: list[str], keys: list[str], where: str) -> Bools:
    unwanted = set(as_they_look(withheld))
    for name in sorted(unwanted.difference(keys)):
        raise InputError(unknown("item", name, keys[:10_000]), where)
    playable = np.array([key not in unwanted for key in keys])
    if not playable.any():
        raise InputError("this leaves no item to play", where)
    return playable
