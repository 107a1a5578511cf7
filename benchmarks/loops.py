"""A plain compiled loop for each kind of rule, one pull at a time, in any world.

Each plays one run on a Beta reservoir, and gives its failures.
"""

from typing import NamedTuple

import numba
import numpy as np

from twotarget.bandit.policies.empirical_gittins import EmpiricalGittins
from twotarget.bandit.policies.gittins import Gittins, waiting_weight
from twotarget.bandit.policies.ids import Ids
from twotarget.bandit.policies.random_play import RandomPlay
from twotarget.bandit.policies.thompson import Thompson
from twotarget.bandit.rules.greedy import Greedy
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.index_formula import Terms, value
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.bandit.stopping.gittins_tables import index
from twotarget.compiled import compiled, with_methods


@numba.njit(cache=True)
def _new_arm(rng, a, b):
    return rng.random() if a == b == 1 else rng.beta(b, a)


@numba.njit(cache=True)
def _schedule(rng, chances, horizon, batch, needed, a, b):
    """`needed` is the target at each failure. With no `chances`, arms come from Beta(a, b)."""
    wins, pulls, finite = np.zeros(len(chances)), np.zeros(len(chances)), len(chances) > 0
    chance = chances[0] if finite else _new_arm(rng, a, b)
    arm = successes = failures = lost = 0
    leaving, out, due = False, False, batch
    for t in range(1, horizon + 1):
        if rng.random() >= chance:
            successes += 1
        else:
            failures, lost = failures + 1, lost + 1
            leaving |= out or (failures < len(needed) and successes < needed[failures])
        if t == due:
            due += batch
            if leaving:
                if finite:
                    wins[arm], pulls[arm] = wins[arm] + successes, pulls[arm] + successes + failures
                    out |= arm + 1 == len(chances)
                arm = np.argmax((a + wins) / (a + b + pulls)) if out else arm + 1
                chance = chances[arm] if finite else _new_arm(rng, a, b)
                successes, failures, leaving = 0, 0, False
    return lost


@numba.njit(cache=True)
def _random(rng, chances, horizon, a, b):
    lost = 0
    for _ in range(horizon):
        chance = chances[int(rng.random() * len(chances))] if len(chances) else _new_arm(rng, a, b)
        lost += rng.random() < chance
    return lost


@with_methods
class _Mean(NamedTuple):
    unused: int

    def level(self, time):
        return 1.0

    def terms(self, successes, pulls, level):
        return Terms(successes / pulls if successes else 1e-30 / pulls, 0.0, 0.0)


@compiled
def _index(formula, rng, chances, horizon, batch, opening):
    """For the first `opening` pulls, the arms take turns."""
    arms = len(chances)
    wins, pulls, means = np.zeros(arms), np.zeros(arms), np.zeros(arms)
    for t in range(1, horizon + 1):
        level, best, chosen = formula.level(t), -np.inf, (t - 1) % arms
        for arm in range(arms * (t > opening)):
            score = value(formula.terms(means[arm] * pulls[arm], pulls[arm], level), level)
            if score > best:
                best, chosen = score, arm
        wins[chosen] += rng.random() >= chances[chosen]
        pulls[chosen] += 1
        if batch == 1:
            means[chosen] = wins[chosen] / pulls[chosen]
        elif t % batch == 0:
            for arm in range(arms):
                means[arm] = wins[arm] / max(pulls[arm], 1)
    return horizon - wins.sum()


@numba.njit(cache=True)
def _thompson(rng, chances, horizon, batch, a, b):
    counts = np.zeros((2, len(chances)))
    known = counts.copy() if batch > 1 else counts
    for t in range(1, horizon + 1):
        best, chosen = -1.0, 0
        for arm in range(len(chances)):
            draw = rng.beta(a + known[0, arm], b + known[1, arm])
            if draw > best:
                best, chosen = draw, arm
        counts[int(rng.random() < chances[chosen]), chosen] += 1
        if batch > 1 and t % batch == 0:
            known = counts.copy()
    return counts[1].sum()


@compiled
def _gittins(rng, chances, horizon, batch, tables, rung_ends, weight):
    arms, rung, tried, lost = len(chances), len(rung_ends) - 1, 0, 0
    wins, pulls, known_wins, known = np.zeros(arms), np.zeros(arms), np.zeros(arms), np.zeros(arms)
    indices = np.zeros(arms)
    for t in range(1, horizon + 1):
        chosen, refresh = np.argmax(indices[: tried + 1]), t == 1 or (batch > 1 and t % batch == 0)
        won = rng.random() >= chances[chosen]
        wins[chosen], pulls[chosen], lost = wins[chosen] + won, pulls[chosen] + 1, lost + 1 - won
        tried = max(tried, chosen + 1)
        while t >= rung_ends[rung]:
            rung, refresh = rung - 1, True
        for arm in range(min(tried + 1, arms)) if refresh else range(chosen, chosen + 1):
            if t % batch == 0:
                known_wins[arm], known[arm] = wins[arm], pulls[arm]
            waiting = weight * (pulls[arm] - known[arm])
            mean = index(tables, 0, known_wins[arm], known[arm]) if waiting else 0.0
            indices[arm] = index(
                tables, rung, known_wins[arm] + waiting * mean, known[arm] + waiting
            )
        if chosen + 1 == tried < arms:
            indices[tried] = index(tables, rung, 0.0, 0.0)
    return lost


def plain_run(rule, world, horizon, rng):
    """A function that plays one run of the rule, or None if it has no plainer form than its own.

    A rule whose targets rise is played at its last ones, and one that returns to old arms as a
    single target. Both make the loop quicker than a true one would be.
    """
    reservoir, batch = world.reservoir, world.batch
    size = rule.arms if isinstance(rule, Pool) else None

    def arms():
        return reservoir.draw(rng, size or world.supply or 0)

    if isinstance(rule, Index | Greedy):
        formula = rule.formula if isinstance(rule, Index) else _Mean(0)
        opening = max(size, batch) if getattr(rule, "needs_a_result", True) else 0
        return lambda: _index(formula, rng, arms(), horizon, batch, opening)
    if isinstance(rule, Ids | EmpiricalGittins):
        return None
    if isinstance(rule, RandomPlay):
        return lambda: _random(rng, arms(), horizon, *reservoir.fitted())
    if isinstance(rule, Thompson):
        return lambda: _thompson(rng, arms(), horizon, batch, *rule.prior)
    if isinstance(rule, Gittins):
        parts = rule.tables, rule.rung_ends, waiting_weight(rule.horizon / rule.batch)
        return lambda: _gittins(rng, arms(), horizon, batch, *parts)
    tests = rule.at(horizon) if isinstance(rule, Scheduled) else Schedule([int(horizon**0.5)])
    needed = np.zeros(tests.failures.max(initial=0) + 1, np.int64)
    needed[tests.failures] = tests.targets
    setting = horizon, batch, needed, *reservoir.fitted()
    return lambda: _schedule(rng, arms(), *setting)
