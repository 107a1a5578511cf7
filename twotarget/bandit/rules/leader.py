"""Follow the leader: the arm of highest posterior mean, from the known results."""

from typing import NamedTuple

from numpy.random import Generator

from twotarget.bandit.rules.player import NEVER, Choice, Counts, Limit, Now
from twotarget.bandit.rules.tree import MaxTree
from twotarget.compiled import with_methods


def changes_of_lead(arms: int, horizon: int) -> float:
    """About how often a run asks who leads. The formula was fitted by eye to simulations."""
    return min(30 + 4 * arms + horizon**0.4, 1.0 * horizon)


@with_methods
class Leader(NamedTuple):
    """Under a Beta(a, b) prior. With a = 0, means can be 0, and then the fewest pulls go first."""

    a: float
    b: float
    means: MaxTree

    def start(self, counts: Counts, now: Now) -> None:
        self.means.clear()
        for arm in range(now.tried):
            self.learn(counts, now, arm)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        arm, rival = self.means.leader()
        a, b = self.a + counts.successes[arm], self.b + counts.failures[arm]
        if a == 0:
            return Choice(arm, Limit(1, 1))
        # Even if nothing succeeds, its mean stays above the rival's for this many failures.
        lead = a / rival - (a + b) if rival > a / NEVER else NEVER
        return Choice(arm, Limit(max(int(lead), 1), NEVER))

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        a, known = self.a + counts.successes[arm], counts.successes[arm] + counts.failures[arm]
        self.means.set(arm, a / (self.a + self.b + known) if a else -1.0 * counts.pulls[arm])
