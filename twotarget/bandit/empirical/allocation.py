"""One batch of `empirical-gittins`, from counts alone, for items that may come and go."""

import math
from typing import Any, NamedTuple

import numpy as np

from twotarget.arrays import Bools, Floats, Ints
from twotarget.bandit.empirical.grid import Spacing
from twotarget.bandit.empirical.model import Model
from twotarget.bandit.empirical.player import LearntIndex, Plan, first_batch_arms
from twotarget.bandit.empirical.posteriors import Estimates, Prior, estimates
from twotarget.bandit.empirical.prior import Window
from twotarget.bandit.rules.player import NEW, Counts, Now
from twotarget.bandit.rules.tree import MaxTree
from twotarget.compiled import compiled_in_place
from twotarget.compiled.records import packed

FIRST_LOOK = 10
"""A latecomer's first pulls would bring so many successes at the index to beat.

The prior says only what the earlier items were like, and might give a latecomer no pull at all.
"""


class Campaign(NamedTuple):
    """By item. Where items tie, the first goes first."""

    successes: Floats
    trials: Floats
    playable: Bools
    added: Bools
    """Those that the user has named as new."""


def allocate(campaign: Campaign, pulls: int, remaining: int | None) -> tuple[Estimates, Ints]:
    """What is believed of each item, and its share of the pulls."""
    tried, playable = campaign.trials > 0, campaign.playable
    untried, late = playable & ~tried, _latecomers(campaign, pulls)
    # The player's arms: those that it only learns from, those in play, and those in reserve.
    groups = [tried & ~playable, tried & playable, late, untried & ~late & campaign.added]
    groups.append(untried & ~late & ~campaign.added)
    items = np.concatenate([np.flatnonzero(group) for group in groups])
    withheld, with_results, in_play = np.cumsum([group.sum() for group in groups[:3]]).tolist()

    trials = campaign.trials[items].astype(np.int64)
    successes = np.rint(campaign.successes[items]).astype(np.int64)
    counts, results = Counts(successes, trials - successes, trials.copy()), int(trials.sum())
    horizon = results + remaining if remaining else 0
    working = Plan(), Model.of(len(items), Spacing(), Window()), MaxTree.of(len(items))
    player = packed(LearntIndex(horizon, pulls, len(items), withheld, *working))
    failures = int(counts.failures.sum())
    now = Now(
        results, results, failures, tried=in_play, latest=0, room=0, rest_of_batch=0, delayed=True
    )

    _hand_out(player, counts, now)  # With no room for pulls, it only learns the prior.
    player.plan.failures_due = 0  # So it has no arm to stay with.
    latecomers = in_play - with_results
    each = min(math.ceil(FIRST_LOOK / player.plan.price), pulls // 2 // max(latecomers, 1))
    counts.pulls[with_results:in_play], given = each, each * latecomers
    _hand_out(player, counts, now._replace(time=results + given, room=pulls - given))

    shares = np.zeros(len(tried), np.int64)
    shares[items] = counts.pulls - trials
    # As complex numbers, pairs of counts can be sorted and compared in one go.
    records, record_of = np.unique(campaign.successes + 1j * campaign.trials, return_inverse=True)
    _even_out(shares, record_of, (tried & playable) | (shares > 0))
    rivals = np.bincount(record_of, playable)
    found = estimates(Prior.of(player.model), records.real, records.imag - records.real, rivals)
    found = Estimates(*(column[record_of] for column in found))
    return found._replace(chance_best=found.chance_best * playable), shares


def _latecomers(campaign: Campaign, pulls: int) -> Bools:
    """Untried items that a first batch cannot simply have passed over."""
    all_would_fit = campaign.playable.sum() <= first_batch_arms(pulls)
    untried = campaign.playable & (campaign.trials == 0)
    return untried & (campaign.added | all_would_fit) & campaign.trials.any()


@compiled_in_place
def _hand_out(player: LearntIndex, counts: Counts, now: Now) -> None:
    """Add `now.room` waiting pulls to the counts, as the simulation loop would in a batch."""
    no_rng: Any = None
    player.start(counts, now)
    while True:
        arm, limit = player.choose(counts, now, no_rng)
        if not now.room or limit is None:
            return
        pulls, tried = min(limit.pulls, now.room), now.tried + (arm == NEW)
        arm = now.tried if arm == NEW else arm
        counts.pulls[arm] += pulls
        time, room = now.time + pulls, now.room - pulls
        now = Now(time, now.results, now.failures, tried, arm, room, now.rest_of_batch, now.delayed)
        player.learn(counts, now, arm)


def _even_out(shares: Ints, record_of: Ints, among: Bools) -> None:
    """The player moves in steps of up to 3%, which would part items that have the same record."""
    items = np.flatnonzero(among)[np.argsort(record_of[among], kind="stable")]
    _, firsts, sizes = np.unique(record_of[items], return_index=True, return_counts=True)
    each, spare = np.divmod(np.add.reduceat(shares[items], firsts), sizes)
    rank = np.arange(len(items)) - firsts.repeat(sizes)
    shares[items] = each.repeat(sizes) + (rank < spare.repeat(sizes))
