"""A shortcut for `greedy`: go straight to a run's first success.

Until then `greedy` pulls its arms in turn, round after round. If they hardly ever succeed, the loop
would take a step for each of up to 1e12 pulls. But the number of rounds is geometric.
"""

import math

from numpy.random import Generator

from twotarget.bandit.rules.greedy import Greedy
from twotarget.bandit.rules.player import NEVER, Counts, Player
from twotarget.bandit.simulate.loop import (
    Block,
    Setting,
    add_arm,
    add_pulls,
    begin_run,
    play,
    show_results,
)
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.simulate.run import Arms, Log, Run, record
from twotarget.compiled import compiled_in_place


class FromFirstSuccess(InLoop):
    def serves(self) -> bool:
        return isinstance(self.rule, Greedy) and self.world.batch == 1

    def kernel(self, player: Player, setting: Setting, block: Block, room: int) -> int:
        _play_block(player, setting, block, Arms.zeros(room), Counts.zeros(room))
        return len(block.runs)


@compiled_in_place
def _play_block(player: Player, setting: Setting, block: Block, arms: Arms, counts: Counts) -> None:
    for number in range(len(block.runs)):
        run, log = block.runs[number], begin_run(block, number, arms)
        _to_first_success(run, arms, counts, log, block.streams.rng)
        play(player, setting, run, arms, counts, log, block.streams.rng)


def _to_first_success(run: Run, arms: Arms, counts: Counts, log: Log, rng: Generator) -> None:
    size, first_success = len(arms.chances), _first_success(arms, rng)
    while run.time < first_success and run.recorded < len(log.totals):
        # Whole rounds at once, short of the success and of any horizon.
        rounds = (min(first_success, log.horizons[run.recorded]) - run.time - 1) // size
        if rounds and run.tried == size:
            for arm in range(size):
                add_pulls(arm, rounds, rounds, run, arms, counts)
        arm = run.time % size
        if arm == run.tried:
            add_arm(run, arms, counts, None, rng)
        add_pulls(arm, 1, int(run.time + 1 < first_success), run, arms, counts)
        if run.time == log.horizons[run.recorded]:
            record(run, arms.chances, counts.pulls, log, 0)
    for arm in range(run.tried):
        show_results(arm, run, arms, counts)


def _first_success(arms: Arms, rng: Generator) -> int:
    """Its pull, counted from 1. Each arm uses up −ln(its chance of failure) of an exponential."""
    size, left, whole_round, rounds = len(arms.chances), rng.standard_exponential(), 0.0, 0
    for _ in range(2):
        for arm in range(size):
            hazard = -math.log(max(arms.chances[arm], 1e-300))
            left, whole_round = left - hazard, whole_round + hazard
            if left < 0:
                return rounds * size + arm + 1
        if left >= whole_round * (NEVER // size - 2):
            return NEVER
        # The round that has the success gets a draw of its own, since `left` has lost its digits.
        rounds = 1 + int(left / whole_round)
        left = -math.log1p(rng.random() * math.expm1(-whole_round))
    return rounds * size  # Only rounding leads here.
