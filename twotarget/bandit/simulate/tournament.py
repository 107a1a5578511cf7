"""A built-in index, at a cost per pull that grows with the logarithm of the pool.

Between its pulls an arm's index rises, concavely, with a level that all arms share. So an index
once computed is a lower bound from then on, and its tangent is an upper bound. A knock-out
tournament keeps each duel's winner with the level up to which those bounds prove it, and replays
only the duels whose proof has run out. It picks exactly the arm that a full scan would.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.pools import Formula, value
from twotarget.bandit.simulate.ledger import KNOWN, PULLS, UNSEEN, WINS, reveal, shown, write
from twotarget.compiled import inlined

SUCCESSES, SIZE, INDEX, SLOPE, LEVEL = range(5)
"""What the tournament knows of an arm: its record as shown, and its index at some level."""


@inlined
def _refresh(formula: Formula, constants: Any, arms: Floats, arm: int, level: float) -> None:
    if arms[arm, LEVEL] < level:
        terms = formula(arms[arm, SUCCESSES], arms[arm, SIZE], level, constants)
        slope = terms[1] / (2 * math.sqrt(level)) + terms[2] if terms[1] else terms[2]
        arms[arm, INDEX], arms[arm, SLOPE], arms[arm, LEVEL] = value(terms, level), slope, level


@inlined
def _duel(arms: Floats, first: int, second: int) -> tuple[int, float]:
    """The winner as last computed, and the level up to which that is proved."""
    if (
        arms[first, SUCCESSES] == arms[second, SUCCESSES]
        and arms[first, SIZE] == arms[second, SIZE]
    ):
        return first, np.inf
    winner = second if arms[second, INDEX] > arms[first, INDEX] else first
    loser = first + second - winner
    if arms[loser, SLOPE] == 0:
        return winner, np.inf
    lead = arms[winner, INDEX] - arms[loser, INDEX]
    return winner, arms[loser, LEVEL] + lead / arms[loser, SLOPE]


@inlined
def _replay(
    formula: Formula,
    constants: Any,
    arms: Floats,
    winners: Ints,
    proved: Floats,
    node: int,
    level: float,
) -> None:
    """Replay the duels from `node` to the final. `proved` holds the least level in each subtree."""
    while node:
        first, second = winners[2 * node], winners[2 * node + 1]
        winner, until = _duel(arms, first, second)
        if until < level:
            _refresh(formula, constants, arms, first, level)
            _refresh(formula, constants, arms, second, level)
            winner, until = _duel(arms, first, second)
        winners[node], proved[node] = winner, min(until, proved[2 * node], proved[2 * node + 1])
        node //= 2


def play(
    formula: Formula,
    level_at: Callable[..., float],
    rng: Generator,
    pool: Floats,
    times: Ints,
    totals: Floats,
    constants: Any,
    arrivals: Ints,
    batch: int,
    rising: bool,
) -> None:
    """One run. `rising` says that a success never lowers an index."""
    leaves = 1
    while leaves < len(pool):
        leaves *= 2
    arms, ledger = np.zeros((leaves, 5)), np.zeros((4, len(pool)))
    arms[:, SUCCESSES], arms[:, INDEX], arms[:, LEVEL] = -2, -2, np.inf  # Yet to arrive.
    winners, proved = np.arange(-leaves, leaves), np.full(2 * leaves, np.inf)
    for node in range(leaves - 1, 0, -1):
        winners[node] = winners[2 * node]
    waiting = np.empty(len(pool), np.int64)
    arrived = written = count = 0
    for t in range(1, times[-2] + 1):
        level = max(level_at(t, constants), 1e-12)
        if arrived < len(pool) and arrivals[arrived] == t:
            arm = arrived
            arrived += 1
        else:
            while proved[1] < level:
                node = 1
                while min(proved[2 * node], proved[2 * node + 1]) < level:
                    node = 2 * node + (proved[2 * node] >= level)
                _replay(formula, constants, arms, winners, proved, node, level)
            arm = winners[1]

        won = rng.random() >= pool[arm]
        if ledger[KNOWN, arm] == ledger[PULLS, arm]:
            waiting[count], count = arm, count + 1
        ledger[WINS, arm] += won
        ledger[PULLS, arm] += 1
        known = batch == 1 or t % batch == 0
        # What is shown changes for this arm, or at the end of a batch for all that were waiting.
        for i in range(count if known else 1):
            if known:
                arm = waiting[i]
                reveal(ledger, arm)
            arms[arm, SIZE] = ledger[PULLS, arm]
            if not ledger[KNOWN, arm]:
                arms[arm, SUCCESSES], arms[arm, INDEX] = -1, UNSEEN - ledger[PULLS, arm]
            else:
                arms[arm, SUCCESSES] = ledger[WINS, arm] if known else shown(ledger, arm)
                arms[arm, LEVEL] = -np.inf
                if rising and won and batch == 1 and ledger[PULLS, arm] > 1:
                    break  # Every duel that the arm has won still stands.
                _refresh(formula, constants, arms, arm, level)
            _replay(formula, constants, arms, winners, proved, (leaves + arm) // 2, level)
        count = 0 if known else count
        if t == times[written]:
            write(totals[written], pool, ledger)
            written += 1
