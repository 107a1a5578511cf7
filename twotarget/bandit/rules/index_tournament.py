"""A shortcut for an index: a knock-out tournament, in which few matches are ever replayed.

Between its pulls an arm's index rises, concavely, with a level that all arms share. So an index
once worked out is a lower bound from then on, and its tangent is an upper bound. Each match keeps
its winner, and the level up to which those bounds prove it. A match is replayed only when that
level is passed, or one of its arms changes. The final's winner is just what a full scan would find.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.bandit.rules.index_formula import Formula, expected_successes, value
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now
from twotarget.bandit.rules.tree import leaves_for
from twotarget.compiled import inlined, with_methods
from twotarget.compiled.records import records

FINAL = 1
"""Match i is between the winners of matches 2i and 2i + 1. The last half are the arms alone."""

LEAST_LEVEL = 1e-300
"""For a slope, since at a level of 0 the tangent to √level is vertical."""


@dataclass
class Entrant:
    successes: float
    pulls: float
    level: float
    """Where its index and slope were worked out, or −∞ if its counts have changed since."""

    index: float
    slope: float


@dataclass
class Match:
    winner: int
    proved_until: float
    """The level up to which this match's result stands, and those of all that led to it."""


@with_methods
class Tournament(NamedTuple):
    formula: Formula
    successes_never_harm: bool
    from_the_start: int
    """So many arms take part before they have been tried."""

    entrants: Sequence[Entrant]
    matches: Sequence[Match]

    @classmethod
    def of(
        cls, formula: Formula, successes_never_harm: bool, arms: int, from_the_start: int = 0
    ) -> Tournament:
        entrants, matches = records(Entrant, leaves_for(arms)), records(Match, 2 * leaves_for(arms))
        return cls(formula, successes_never_harm, from_the_start, entrants, matches)

    def start(self, counts: Counts, now: Now) -> None:
        size = len(self.entrants)
        for arm in range(size):
            entrant, alone = self.entrants[arm], self.matches[size + arm]
            alone.winner, alone.proved_until = arm, np.inf
            if arm < now.tried:
                _enter(entrant, counts, arm)
            elif arm < self.from_the_start:
                entrant.successes, entrant.pulls, entrant.level = 0, 0, -np.inf
            else:  # It loses to any arm, at every level.
                entrant.pulls, entrant.level, entrant.index, entrant.slope = 0, np.inf, -np.inf, 0
        level = self.level_at(now)
        for arm in range(max(now.tried, self.from_the_start)):
            self.refresh(self.entrants[arm], level)
        for match in range(size - 1, 0, -1):
            self.replay(match, level)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        level, matches = self.level_at(now), self.matches
        while matches[FINAL].proved_until < level:
            match = FINAL  # Go down to an expired match whose two earlier ones still stand.
            while min(matches[2 * match].proved_until, matches[2 * match + 1].proved_until) < level:
                match = 2 * match + (matches[2 * match].proved_until >= level)
            self.replay_to_final(match, level)
        return Choice(matches[FINAL].winner if matches[FINAL].winner < now.tried else NEW, None)

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        entrant = self.entrants[arm]
        successes, pulls = entrant.successes, entrant.pulls
        _enter(entrant, counts, arm)
        only_succeeded = 0 < entrant.pulls - pulls == entrant.successes - successes
        if self.successes_never_harm and only_succeeded and self.matches[FINAL].winner == arm:
            return  # Every match that it has won still stands.
        level = self.level_at(now)
        self.refresh(entrant, level)
        self.replay_to_final((len(self.entrants) + arm) // 2, level)

    def leading(self) -> Entrant:
        return self.entrants[self.matches[FINAL].winner]

    def highest_rival(self, level: float) -> float:
        """At this level, at which the final stands, no other arm's index is higher."""
        highest, match = -np.inf, len(self.entrants) + self.matches[FINAL].winner
        while match > FINAL:  # Each rival that the leader has met stands for those that it beat.
            rival = self.entrants[self.matches[match ^ 1].winner]
            rise = rival.slope * (level - rival.level) if rival.slope else 0.0
            highest, match = max(highest, rival.index + rise), match // 2
        return highest

    def rivals_stay_below(self, bar: float) -> float:
        """The level up to which that is proved, for a bar that none is above yet."""
        until, match = np.inf, len(self.entrants) + self.matches[FINAL].winner
        while match > FINAL:
            earlier = self.matches[match ^ 1]
            rival = self.entrants[earlier.winner]
            caught = rival.level + (bar - rival.index) / rival.slope if rival.slope else np.inf
            until, match = min(until, earlier.proved_until, caught), match // 2
        return until

    def level_at(self, now: Now) -> float:
        return self.formula.level(now.time + 1)

    def replay_to_final(self, match: int, level: float) -> None:
        while match >= FINAL:
            self.replay(match, level)
            match //= 2

    def replay(self, match: int, level: float) -> None:
        left, right = self.matches[2 * match], self.matches[2 * match + 1]
        first, second = self.entrants[left.winner], self.entrants[right.winner]
        second_wins, until = _compare(first, second)
        if until < level:
            self.refresh(first, level)
            self.refresh(second, level)
            second_wins, until = _compare(first, second)
        self.matches[match].winner = right.winner if second_wins else left.winner
        self.matches[match].proved_until = min(until, left.proved_until, right.proved_until)

    def refresh(self, entrant: Entrant, level: float) -> None:
        if entrant.level < level:
            terms = self.formula.terms(entrant.successes, entrant.pulls, level)
            entrant.level, entrant.index, entrant.slope = level, value(terms, level), terms.linear
            if terms.root:
                entrant.slope += terms.root / (2 * math.sqrt(max(level, LEAST_LEVEL)))


@inlined
def _enter(entrant: Entrant, counts: Counts, arm: int) -> None:
    entrant.successes, entrant.pulls = expected_successes(counts, arm), counts.pulls[arm]
    entrant.level = -np.inf


@inlined
def _compare(first: Entrant, second: Entrant) -> tuple[bool, float]:
    """Whether the second wins, as last worked out, and the level up to which that is proved."""
    if first.pulls == second.pulls and first.successes == second.successes:
        return False, np.inf
    second_wins = second.index > first.index
    loser = first if second_wins else second
    if loser.slope == 0:
        return second_wins, np.inf
    return second_wins, loser.level + abs(first.index - second.index) / loser.slope
