"""A shortcut for an index on a small pool: look at every arm, in several runs at once.

An arm's terms change only when it is pulled, so a look at the pool is a few vector instructions.
One run alone would spend most of its time waiting for them, since each pull needs the one before.
So several runs take the loop's steps in turn, and the processor overlaps them. That is why this is
an engine and not a player: it is three to four times as fast.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.argmax import arm_mask, arm_of, positive_key
from twotarget.bandit.rules.index import Index
from twotarget.bandit.rules.index_formula import Formula, Terms, expected_successes
from twotarget.bandit.rules.player import Counts, Now
from twotarget.bandit.simulate.engine import Effort
from twotarget.bandit.simulate.loop import Block, Setting, add_arm, note_waiting, pull_once, tell
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.simulate.run import Arms, Log, Run, new_runs, record
from twotarget.bandit.simulate.streams import Streams, begin_stream
from twotarget.compiled import compiled_in_place, inlined, with_methods

MAX_ARMS = 1024
"""Beyond about this many, the tournament is quicker (timed)."""

LANES = 32
"""Pools are padded to this times a power of 2, so that few sizes are ever compiled.

With fewer, the compiler unrolls the scan and uses no vectors.
"""

MOST_RUNS, MOST_CELLS = 16, 1024
"""Played at once, in runs and in their arms: about what the processor's first cache holds."""

MASK, ROW_MASK = arm_mask(MAX_ARMS), arm_mask(MOST_RUNS)
"""Masking an index changes nothing, but shows the compiler that it is not negative."""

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
    """The runs that are played at once. In each array, one run's padded pool follows another's."""

    terms: TermsByArm
    arms: Arms
    counts: Counts
    chosen: Ints
    blocks: tuple[int, ...]
    """One for each LANES of the padded pool. The compiler knows a tuple's length, and unrolls."""


class Scanning(InLoop):
    rule: Index

    def serves(self) -> bool:
        rule = self.rule
        return isinstance(rule, Index) and not rule.confidence_bound and rule.arms <= MAX_ARMS

    def effort(self, horizon: int) -> Effort:
        return Effort(horizon, (10 + self.rule.arms / 12) * 1e-9 * (horizon + self.rule.arms))

    def play_drawn(self, drawn: Floats, floors: Floats, streams: Streams, log: Log) -> None:
        rule, setting = self.rule, self.setting(log.horizons)
        blocks = (0,) * (1 << ((rule.arms - 1) // LANES).bit_length())
        together = min(MOST_RUNS, MOST_CELLS // rule.arms)
        cells = together * LANES * len(blocks)
        terms = TermsByArm(rule.formula, *_aligned_zeros(3 * cells).reshape(3, cells))
        group = Group(
            terms, Arms.zeros(cells), Counts.zeros(cells), np.zeros(together, int), blocks
        )
        block = Block(new_runs(floors, streams), drawn, streams, log)
        _play_block(group, rule.arrivals(rule.arms), setting, block)


def _aligned_zeros(size: int) -> Floats:
    """They begin on a line of the processor's cache, so that no vector straddles two."""
    spare = np.zeros(size + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][:size]


@compiled_in_place
def _play_block(group: Group, arrivals: Ints, setting: Setting, block: Block) -> None:
    """The runs of a group share a stream, which is sound because each takes one draw a pull."""
    rng, horizons = block.streams.rng, block.log.horizons
    for first in range(0, len(block.runs), len(group.chosen)):
        begin_stream(block.streams, first)
        runs, tried = block.runs[first : first + len(group.chosen)], 0
        group.terms.constant[:] = group.terms.root[:] = group.terms.linear[:] = 0
        for time in range(1, horizons[-2] + 1):
            if tried < len(arrivals) and arrivals[tried] == time:
                for row in range(len(runs)):
                    arms, counts = _one_run(group, row)
                    arms.chances[tried] = block.drawn[first + row, tried]
                    group.chosen[row] = add_arm(runs[row], arms, counts, None, rng)
                tried += 1
            else:
                _choose(group, len(runs), time)
            if setting.delayed:
                _pull_each(group, setting, runs, rng)
            else:  # The same, but with constants the compiler leaves out all that batches need.
                _pull_each(group, Setting(None, 1, False, 0), runs, rng)
            if time == horizons[runs[0].recorded]:
                for row in range(len(runs)):
                    arms, counts = _one_run(group, row)
                    log = Log(horizons, block.log.totals[first + row])
                    record(runs[row], arms.chances, counts.pulls, log, 0)


@inlined
def _choose(group: Group, rows: int, time: int) -> None:
    formula, constant, root, linear = group.terms
    level, width = formula.level(time), LANES * len(group.blocks)
    root_level, has_linear = math.sqrt(level), formula.terms(1.0, 2.0, 1.0).linear != 0
    for row in range(rows):
        highest = 0
        for arm in range(width):
            cell = (row & ROW_MASK) * width + arm
            index = constant[cell] + root[cell] * root_level
            if has_linear:
                index += linear[cell] * level
            highest = max(highest, positive_key(index, arm, MASK))
        group.chosen[row] = arm_of(highest, MASK)


@inlined
def _pull_each(group: Group, setting: Setting, runs: Sequence[Run], rng: Generator) -> None:
    """The loop's own steps, on an arm that is known by its cell."""
    for row in range(len(runs)):
        start = (row & ROW_MASK) * LANES * len(group.blocks)
        cell, run = start + (group.chosen[row] & MASK), runs[row]
        arms = Arms(group.arms.chances, group.arms.successes, group.arms.waiting[start:])
        note_waiting(cell, setting, run, arms, group.counts)
        pull_once(cell, run, arms, group.counts, rng)
        tell(group.terms, cell, setting, run, arms, group.counts)


@inlined
def _one_run(group: Group, row: int) -> tuple[Arms, Counts]:
    arms, counts, start = group.arms, group.counts, row * LANES * len(group.blocks)
    return (
        Arms(arms.chances[start:], arms.successes[start:], arms.waiting[start:]),
        Counts(counts.successes[start:], counts.failures[start:], counts.pulls[start:]),
    )
