"""The highest index, under a prior that is learnt again whenever much has changed."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from twotarget.bandit.empirical.grid import serves
from twotarget.bandit.empirical.index import Belief, copy_belief, index_with, waiting_until
from twotarget.bandit.empirical.model import (
    Model,
    believe_all,
    believe_one,
    improve,
    place_points,
    share_above,
)
from twotarget.bandit.empirical.prior import open_wide
from twotarget.bandit.rules.player import NEVER, NEW, Choice, Counts, Limit, Now
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.stopping.gittins_tables import HORIZON_FACTOR
from twotarget.compiled import inlined, with_methods

LEAST_H = 1e-3
"""In the last batch. So small a bonus only serves to share the pulls among equal arms."""

LEFT_PER_PULL = 2
"""With no horizon, the pulls left are taken to be so many times those up to the batch's end."""

FIRST_ARMS, LATER_ARMS = 6, 0.1
"""A first batch of B pulls opens at most 6√B arms (tuned).

A later batch opens only so many that 0.1 of them are expected to beat a new arm's index. With no
such limit a batch would open more arms than the later ones could ever sort out.
"""

STAY = 0.01
"""A chosen arm stays until its failures, with the prior's, have grown by this share (tuned)."""

WAITING_STEPS = 32
"""Waiting pulls are counted in steps, of which there are so many to a doubling."""

MOST_ROUNDS = 40
"""Of one fit. It takes one or two as a run goes on, and about ten from nothing."""


@dataclass
class Plan:
    """What was decided at the latest fit."""

    h: float = 1
    """H, the pulls over which an index looks ahead."""

    price: float = 0.5
    """The index to beat: the runner-up's, or a new arm's if that is higher."""

    most_untested: int = 1
    """The limit on arms that have been pulled and have no result."""

    results_due: int = 0
    arms_due: int = 0
    """The next fit comes at so many results, or so many arms that have any."""

    failures_due: int = 0
    """The latest arm stays until it has had so many failures."""


@with_methods
class LearntIndex(NamedTuple):
    horizon: int
    """It is 0 if unknown."""

    batch: int
    supply: int
    withheld: int
    """The first so many arms are only learnt from, and never played."""

    plan: Plan
    model: Model
    indices: MaxTree

    def start(self, counts: Counts, now: Now) -> None:
        self.indices.clear()
        if not now.tried:
            open_wide(self.model.weighing.window)
            self.plan.results_due, self.plan.price = 0, 0.5
        elif self.plan.results_due:
            place_points(self.model)
            _rank_all(self, counts, now)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        plan, beliefs = self.plan, self.model.beliefs
        if now.results >= plan.results_due or self.model.status.with_results >= plan.arms_due:
            _fit(self, counts, now)
        until_fit = plan.results_due - now.results
        staying = plan.failures_due - counts.failures[now.latest] if now.tried else 0
        if staying > 0 and now.time == now.results:
            return Choice(now.latest, Limit(staying, until_fit))

        arm, rival = self.indices.leader()
        if _may_try_another(self, now):
            if beliefs[NEW].index > self.indices.top():  # A new arm loses ties.
                arm, rival = NEW, self.indices.top()
                copy_belief(beliefs[NEW], beliefs[now.tried])
            rival = max(rival, beliefs[NEW].index)
        failures, pulls = (0, 0) if arm == NEW else (counts.failures[arm], counts.pulls[arm])
        if self.batch > 1:
            return Choice(arm, Limit(NEVER, _lead(beliefs[arm], pulls, rival, now.room)))
        plan.failures_due = failures + _stay(beliefs[arm], beliefs[NEW])
        return Choice(arm, Limit(plan.failures_due - failures, until_fit))

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        believe_one(self.model, counts, arm)
        _rank(self, counts, arm)


def first_batch_arms(pulls: int) -> int:
    return int(FIRST_ARMS * math.sqrt(pulls))


@inlined
def _may_try_another(player: LearntIndex, now: Now) -> bool:
    most = player.plan.most_untested
    if not now.results:  # An agent's first batch may be larger than it was told.
        most = first_batch_arms(max(player.batch, now.time + 1))
    return now.tried < player.supply and now.tried - player.model.status.with_results < most


@inlined
def _stay(belief: Belief, new_arm: Belief) -> int:
    """The further failures for which a chosen arm is kept."""
    # A posterior that falls on one point of the grid would seem to be worth endless pulls.
    strength = min(belief.strength, belief.results + new_arm.strength)
    return 1 + int(STAY * min(strength, NEVER) * (1 - belief.estimate))


@inlined
def _lead(belief: Belief, pulls: int, rival: float, room: int) -> int:
    """The further pulls of this batch for which an arm that has had so many is sure to lead."""
    waiting, ahead = pulls - belief.results, 1.0 * NEVER
    if rival > belief.estimate:
        ahead = waiting_until(belief, rival) - 1
    last = max(waiting, int(min(ahead, waiting + room)))
    step = _step(last)
    return min(last + step - last % step - waiting, room)


@inlined
def _step(waiting: int) -> int:
    _, bits = math.frexp(1.0 * waiting)
    return max((1 << bits) // (2 * WAITING_STEPS), 1)


@inlined
def _rank(player: LearntIndex, counts: Counts, arm: int) -> None:
    belief = player.model.beliefs[arm]
    waiting = counts.pulls[arm] - belief.results
    player.indices.set(arm, index_with(belief, waiting - waiting % _step(waiting)))


def _rank_all(player: LearntIndex, counts: Counts, now: Now) -> None:
    believe_all(player.model, counts, now.tried, player.plan.h)
    for arm in range(player.withheld, now.tried):
        _rank(player, counts, arm)


def _fit(player: LearntIndex, counts: Counts, now: Now) -> None:
    """The prior gives the price, and the price places the grid. So go round until both settle."""
    plan, model, batch, known = player.plan, player.model, player.batch, now.results
    left = max(player.horizon - known, 1) if player.horizon else LEFT_PER_PULL * (known + batch)
    plan.h = max(HORIZON_FACTOR * (left - batch), LEAST_H)
    for _ in range(MOST_ROUNDS):
        settled = improve(model, counts, now.tried, plan.price, known)
        _rank_all(player, counts, now)
        plan.price = _price(player, now)
        if settled and serves(model.spacing, plan.price):
            break

    better = share_above(model, model.beliefs[NEW].index)
    plan.most_untested = max(int(LATER_ARMS / max(better, 1 / NEVER)), 1)
    # It fits again after each of the first twenty batches. Then it waits until the time has grown
    # by half, half the rest has gone, or the arms have grown by 30%: about forty fits in a run.
    wait = max(min(known, left) // 2, known // 64, 1)
    plan.results_due = known + (batch if batch > 1 and known <= 20 * batch else wait)
    plan.arms_due = int(1.3 * model.status.with_results) + 1
    plan.failures_due = 0


def _price(player: LearntIndex, now: Now) -> float:
    runner_up, new_arm = player.indices.leader()[1], player.model.beliefs[NEW].index
    if now.tried < player.supply:
        return max(runner_up, new_arm)
    return runner_up if runner_up > 0 else player.indices.top()
