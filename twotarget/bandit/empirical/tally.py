"""The distinct records among the arms, so that the work for each is done once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Ints
from twotarget.bandit.rules.player import Counts
from twotarget.bandit.rules.tree import leaves_for
from twotarget.compiled import inlined
from twotarget.compiled.records import records

EMPTY = -1


@dataclass
class SharedRecord:
    """An arm's record is its successes and failures."""

    successes: int
    failures: int
    arms: int
    """How many have it."""


class Tally(NamedTuple):
    records: Sequence[SharedRecord]
    slots: Ints
    """A hash table of places in `records`, since the loop can make no dictionary."""

    @classmethod
    def of(cls, arms: int) -> Tally:
        return cls(records(SharedRecord, arms), np.zeros(2 * leaves_for(arms), np.int64))


@inlined
def slot_of(successes: int, failures: int, last: int) -> int:
    """A record's place in a table whose last place is 2^k − 1. Any odd factors would serve."""
    return ((successes & last) * 40_503 + (failures & last) * 7_919) & last


def count_records(tally: Tally, counts: Counts, arms: int) -> int:
    """Tally the first so many arms, and give the number of distinct records."""
    last, distinct = 1, 0
    while last + 1 < 2 * arms:  # A power of 2 of the slots, of which at most half will be filled.
        last = 2 * last + 1
    tally.slots[: last + 1] = EMPTY
    for arm in range(arms):
        successes, failures = counts.successes[arm], counts.failures[arm]
        slot = slot_of(successes, failures, last)
        while tally.slots[slot] != EMPTY:
            record = tally.records[tally.slots[slot]]
            if record.successes == successes and record.failures == failures:
                break
            slot = (slot + 1) & last
        else:
            tally.slots[slot], record, distinct = distinct, tally.records[distinct], distinct + 1
            record.successes, record.failures, record.arms = successes, failures, 0
        record.arms += 1
    return distinct
