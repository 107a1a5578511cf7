"""An index of which nothing is known, worked out for every arm at every pull."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.pools import Formula, highest, key, owner, value
from twotarget.bandit.simulate.engine import ARMS, REGRET
from twotarget.bandit.simulate.ledger import KNOWN, PULLS, WINS, reveal, shown, write


def play(
    formula: Formula,
    level_at: Callable[..., float],
    rng: Generator,
    pool: Floats,
    times: Ints,
    totals: Floats,
    constants: Any,
    batch: int,
    arm_bits: int,
    still: bool,
) -> None:
    """One run. If an index is not a number, so is the last regret, and the arms hold the pull.

    If the index is `still`, it changes only with an arm's record.
    """
    arms = len(pool)
    ledger, successes, keys = np.zeros((4, arms)), np.zeros(arms), np.zeros(arms, np.int64)
    pulls, waiting = ledger[PULLS], np.empty(arms, np.int64)
    arm, seen, written, count, stale = -1, 0, 0, 0, True
    for t in range(1, times[-2] + 1):
        level = level_at(t, constants)
        if seen < arms:  # The arms with no result are the last ones, and take turns.
            arm = arm + 1 if seen <= arm + 1 < arms else seen
        elif not still:
            arm = highest(formula, level, constants, successes, pulls, arm_bits)
        else:
            for i in range(0 if stale else arm, arms if stale else arm + 1):
                index = value(formula(successes[i], pulls[i], level, constants), level)
                keys[i] = key(index, i, arm_bits)
            top, stale = keys[0], False
            for i in range(arms):
                top = max(top, keys[i])
            arm = owner(top, arm_bits)
        if arm < 0:
            totals[-1, REGRET], totals[-1, ARMS] = np.nan, t
            return

        if ledger[KNOWN, arm] == pulls[arm]:
            waiting[count], count = arm, count + 1
        ledger[WINS, arm] += rng.random() >= pool[arm]
        pulls[arm] += 1
        if batch == 1 or t % batch == 0:
            for i in range(count):
                seen += not ledger[KNOWN, waiting[i]]
                reveal(ledger, waiting[i])
                successes[waiting[i]] = ledger[WINS, waiting[i]]
            stale, count = stale or count > 1, 0
        else:
            successes[arm] = shown(ledger, arm)
        if t == times[written]:
            write(totals[written], pool, ledger)
            written += 1
