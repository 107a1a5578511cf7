"""A shortcut for an index on a small pool: look at every arm, in several runs at once.

An arm's terms change only when it is pulled, so a look at the pool is a few vector instructions.
One run alone would spend most of its time waiting for them, since each pull needs the one before.
So several runs take the loop's `step` in turn, and the processor overlaps them. That is why this is
an engine and not a player: it is three to four times as fast.
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.argmax import arm_mask, arm_of, positive_key
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.index_formula import Formula, Terms, expected_successes
from twotarget.bandit.rules.player import Counts, Now
from twotarget.bandit.simulate.engine import Effort
from twotarget.bandit.simulate.loop import Block, Setting, add_arm, step
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.simulate.run import Arms, Log, new_runs
from twotarget.bandit.simulate.streams import Streams, begin_stream
from twotarget.compiled import compiled_in_place, inlined, with_methods

MAX_ARMS = 1024
"""Beyond about this many, the tournament is quicker (timed)."""

MASK = arm_mask(MAX_ARMS)

LANES = 16
"""Pools are padded to this times a power of 2, so that few sizes are ever compiled."""

MOST_RUNS, MOST_CELLS = 16, 2048
"""Played at once, in runs and in their arms: about what the processor's first cache holds."""

UNKNOWN_FIRST = 2.0**34
"""Arms with no result go first, fewest pulls first: their index is this minus their pulls."""


@with_methods
class TermsByArm(NamedTuple):
    formula: Formula
    constant: Floats
    root: Floats
    linear: Floats

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        pulls = 1.0 * counts.pulls[arm]
        if counts.successes[arm] + counts.failures[arm]:
            terms = self.formula.terms(expected_successes(counts, arm), pulls, 0.0)
        else:
            terms = Terms(UNKNOWN_FIRST - pulls, 0.0, 0.0)
        self.constant[arm], self.root[arm], self.linear[arm] = terms


class Group(NamedTuple):
    """The runs that are played at once. Each array has a row for each."""

    terms: TermsByArm
    arms: Arms
    counts: Counts
    chosen: Ints
    blocks: tuple[int, ...]
    """One for each LANES of the padded pool. The compiler knows a tuple's length, and unrolls."""


class Scanning(InLoop):
    rule: Index

    def serves(self) -> bool:
        return isinstance(self.rule, Index) and not self.rule.tangent and self.rule.arms <= MAX_ARMS

    def effort(self, horizon: int) -> Effort:
        return Effort(horizon, (10 + self.rule.arms / 12) * 1e-9 * (horizon + self.rule.arms))

    def play_drawn(self, drawn: Floats, floors: Floats, streams: Streams, log: Log) -> None:
        rule, setting = self.rule, self.setting(log.horizons)
        blocks = (0,) * (1 << ((rule.arms - 1) // LANES).bit_length())
        together = min(MOST_RUNS, MOST_CELLS // rule.arms)
        terms = TermsByArm(rule.formula, *np.zeros((3, together, LANES * len(blocks))))
        shape = together, rule.arms
        group = Group(
            terms, Arms.zeros(shape), Counts.zeros(shape), np.zeros(together, int), blocks
        )
        block = Block(new_runs(floors, streams), drawn, streams, log)
        _play_block(group, rule.arrivals(rule.arms), setting, block)


@compiled_in_place
def _play_block(group: Group, arrivals: Ints, setting: Setting, block: Block) -> None:
    """The runs of a group share a stream, which is sound because each takes one draw a pull."""
    for first in range(0, len(block.runs), len(group.chosen)):
        begin_stream(block.streams, first)
        rows = min(len(group.chosen), len(block.runs) - first)
        for row in range(rows):
            for arm in range(len(arrivals)):
                group.arms.chances[row, arm] = block.drawn[first + row, arm]
                group.terms.constant[row, arm] = 0
                group.terms.root[row, arm] = group.terms.linear[row, arm] = 0

        tried = 0
        for time in range(1, block.log.horizons[-2] + 1):
            if tried < len(arrivals) and arrivals[tried] == time:
                tried += 1
                for row in range(rows):
                    run, arms, counts = (
                        block.runs[first + row],
                        _arms(group, row),
                        _counts(group, row),
                    )
                    group.chosen[row] = add_arm(run, arms, counts, None, block.streams.rng)
            else:
                _choose(group, rows, time)
            if setting.delayed:
                _step_each(group, setting, block, first, rows)
            else:  # The same, but with constants the compiler leaves out all that batches need.
                _step_each(group, Setting(None, 1, False, 0), block, first, rows)


@inlined
def _choose(group: Group, rows: int, time: int) -> None:
    formula, constant, root, linear = group.terms
    level = formula.level(time)
    root_level, has_linear = math.sqrt(level), formula.terms(1.0, 2.0, 1.0).linear != 0
    for row in range(rows):
        highest = 0
        for arm in range(LANES * len(group.blocks)):
            index = constant[row, arm] + root[row, arm] * root_level
            if has_linear:
                index += linear[row, arm] * level
            highest = max(highest, positive_key(index, arm, MASK))
        group.chosen[row] = arm_of(highest, MASK)


@inlined
def _step_each(group: Group, setting: Setting, block: Block, first: int, rows: int) -> None:
    formula, constant, root, linear = group.terms
    for row in range(rows):
        terms = TermsByArm(formula, constant[row], root[row], linear[row])
        log = Log(block.log.horizons, block.log.totals[first + row])
        arm = group.chosen[row] & MASK  # Shows the compiler that no index is negative.
        run, arms, counts = block.runs[first + row], _arms(group, row), _counts(group, row)
        step(terms, arm, None, setting, run, arms, counts, log, block.streams.rng)


@inlined
def _arms(group: Group, row: int) -> Arms:
    return Arms(group.arms.chances[row], group.arms.successes[row], group.arms.waiting[row])


@inlined
def _counts(group: Group, row: int) -> Counts:
    counts = group.counts
    return Counts(counts.successes[row], counts.failures[row], counts.pulls[row])
