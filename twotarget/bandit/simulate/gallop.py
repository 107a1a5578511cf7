"""Gittins indices change only with an arm's record or the rung, so the leader moves in jumps."""

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.gittins import Tables, hopeful, index
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.simulate.ledger import KNOWN, KNOWN_WINS, PULLS, WINS, reveal
from twotarget.bandit.simulate.strides import begin, jump, mean_wait, room, spend
from twotarget.compiled import inlined

MEAN = 4
"""One more row of the ledger: the posterior mean, which only waiting pulls need."""


@inlined
def _enter(keys: Floats, arm: int, key: float) -> None:
    """`keys` is a binary tree, in which each node holds the highest of the indices below it."""
    node = len(keys) // 2 + arm
    keys[node] = key
    while node > 1:
        key = max(key, keys[node ^ 1])
        node >>= 1
        keys[node] = key


@inlined
def _leader(keys: Floats) -> tuple[int, float]:
    """The first arm of highest index, and the highest index among the others."""
    node, rival = 1, -np.inf
    while 2 * node < len(keys):
        node = 2 * node + (keys[2 * node] < keys[2 * node + 1])
        rival = max(rival, keys[node ^ 1])
    return node - len(keys) // 2, rival


@inlined
def _key(
    tables: Tables, rung: int, weight: float, ledger: Floats, arm: int, failed: int, waiting: int
) -> float:
    """The arm's index, were it to have so many more failures and waiting pulls."""
    known, late = ledger[KNOWN, arm], ledger[PULLS, arm] - ledger[KNOWN, arm] + waiting
    successes, mean = ledger[KNOWN_WINS, arm], ledger[MEAN, arm]
    return hopeful(tables, rung, successes, known + failed, mean, weight * late)


def play(
    rng: Generator,
    pool: Floats,
    times: Ints,
    totals: Floats,
    tables: Tables,
    rung_ends: Ints,
    weight: float,
    batch: int,
    end: int,
) -> None:
    """One run."""
    floor, leaves = 1.0, 2
    for chance in pool:
        floor = min(floor, chance)
    while leaves < len(pool):
        leaves *= 2
    keys, ledger = np.zeros(2 * leaves), np.zeros((5, len(pool)))
    for node in range(len(keys)):
        keys[node] = -np.inf
    waiting, (log, clock) = np.zeros(len(pool), np.int64), begin(rng, times, totals)
    rung, new, tried, late, stride = len(rung_ends), 0.0, 0, 0, 1
    prior_mean = index(tables, 0, 0.0, 0.0)
    while clock[3] < len(totals):
        if rung == len(rung_ends) or clock[0] >= rung_ends[rung]:
            rung -= 1
            while clock[0] >= rung_ends[rung]:
                rung -= 1
            new = index(tables, rung, 0.0, 0.0)
            for arm in range(tried):
                _enter(keys, arm, _key(tables, rung, weight, ledger, arm, 0, 0))
        if tried < len(pool) and new > keys[1]:
            arm, rival, tried = tried, keys[1], tried + 1
            ledger[MEAN, arm] = prior_mean
        else:
            arm, rival = _leader(keys)
        rival = max(rival, new) if tried < len(pool) else rival

        # It keeps the lead for so many failures or, in a batch, for so many pulls.
        most = min(rung_ends[rung] - clock[0], room(clock[0], end))
        most = min(most, batch - clock[0] % batch) if batch > 1 else most
        safe, stride = 0, max(stride // 4, 1)
        while safe + 1 < most and stride:
            more = min(safe + stride, most - 1)
            if (
                _key(tables, rung, weight, ledger, arm, more * (batch == 1), more * (batch > 1))
                > rival
            ):
                safe, stride = more, 2 * stride
            elif safe:
                break
            else:
                stride //= 4
        patience, most = (safe + 1, most) if batch == 1 else (NEVER, safe + 1)

        if ledger[KNOWN, arm] == ledger[PULLS, arm]:
            waiting[late], late = arm, late + 1
        wait = mean_wait(pool[arm])
        while patience and most and clock[3] < len(totals):
            played = jump(rng, pool[arm], wait, patience, most)
            clock = spend(clock, log, played, pool[arm] - floor, tried)
            ledger[WINS, arm] += played[0] - played[1]
            ledger[PULLS, arm] += played[0]
            patience, most = patience - played[1], most - played[0]
        if batch == 1 or clock[0] % batch == 0:
            for i in range(late):
                arm = waiting[i]
                reveal(ledger, arm)
                if batch > 1:
                    ledger[MEAN, arm] = index(tables, 0, ledger[WINS, arm], ledger[PULLS, arm])
                _enter(keys, arm, _key(tables, rung, weight, ledger, arm, 0, 0))
            late = 0
        else:
            _enter(keys, arm, _key(tables, rung, weight, ledger, arm, 0, 0))
