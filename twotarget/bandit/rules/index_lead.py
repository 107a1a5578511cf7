"""A shortcut for an upper confidence bound: how long the tournament's winner is sure to lead.

No success lowers such a bound. And after k more failures, a bound of u from s pulls is still at
least u·s/(s + k), if u allows for one success more than was seen. That is because a count with a
given mean is more spread out when it comes from more pulls (Hoeffding, 1956). Meanwhile no rival's
index rises faster than its tangent.

So the leader's margin is split. Part pays for its own failures, and the rest for the passing time.
"""

from typing import NamedTuple

from numpy.random import Generator

from twotarget.bandit.rules.index_tournament import Entrant, Tournament
from twotarget.bandit.rules.player import NEVER, Choice, Counts, Limit, Now
from twotarget.compiled import inlined, with_methods

FOR_FAILURES = 0.8
"""The share of the margin (timed)."""


@with_methods
class LongLeads(NamedTuple):
    """For a tournament whose indices are such bounds less 1, and whose level is concave in time."""

    tournament: Tournament

    def start(self, counts: Counts, now: Now) -> None:
        self.tournament.start(counts, now)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        tournament = self.tournament
        arm = tournament.choose(counts, now, rng).arm
        leader, level = tournament.leading(), tournament.level_at(now)
        failures = _affordable_failures(leader, tournament.highest_rival(level))
        lowest = leader.index - (1 + leader.index) * failures / max(leader.pulls + failures, 1)

        spare_levels = max(tournament.rivals_stay_below(lowest) - level, 0.0)
        rise_per_pull = max(tournament.formula.level(now.time + 2) - level, 1 / NEVER)
        pulls = int(min(spare_levels / rise_per_pull, NEVER // 2))
        if now.delayed:  # A waiting pull lowers the bound too, though by less than a failure.
            pulls = min(pulls, failures)
        # It still leads after so many, and so has the next pull too.
        return Choice(arm, Limit(failures + 1, pulls + 1))

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        self.tournament.learn(counts, now, arm)


@inlined
def _affordable_failures(leader: Entrant, rival: float) -> int:
    """So many lower the leader's index by no more than their share of its margin."""
    bound = 1 + leader.index
    if bound * (leader.pulls + 1) < leader.successes + 1:
        return 0
    margin = min(max(leader.index - rival, 0.0), bound)
    return int(FOR_FAILURES * leader.pulls * margin / bound)
