"""For engines that go pull by pull: each arm's counts, of which the rule sees only some."""

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.rules.pools import Formula, Terms
from twotarget.bandit.simulate.engine import ARMS, FAILURES, REGRET
from twotarget.compiled import inlined

WINS, PULLS, KNOWN_WINS, KNOWN = range(4)
"""The rows of a ledger, which has a column for each arm. The last two leave out waiting pulls."""

UNSEEN = 2.0**34
"""Less its pulls, the index of an arm with no known result. No built-in index comes near it."""


@inlined
def shown(ledger: Floats, arm: int) -> float:
    """The successes that an index is shown: waiting pulls count at the mean of the known ones."""
    return ledger[KNOWN_WINS, arm] * ledger[PULLS, arm] / ledger[KNOWN, arm]


@inlined
def terms_of(
    formula: Formula, ledger: Floats, arm: int, level: float, constants: tuple[float, ...]
) -> Terms:
    if not ledger[KNOWN, arm]:
        return UNSEEN - ledger[PULLS, arm], 0.0, 0.0
    return formula(shown(ledger, arm), ledger[PULLS, arm], level, constants)


@inlined
def reveal(ledger: Floats, arm: int) -> None:
    ledger[KNOWN_WINS, arm], ledger[KNOWN, arm] = ledger[WINS, arm], ledger[PULLS, arm]


def write(totals: Floats, pool: Floats, ledger: Floats) -> None:
    """A run's totals so far, with regret against the best of its pool."""
    best = np.inf
    for chance in pool:
        best = min(best, chance)
    totals[REGRET] = totals[ARMS] = totals[FAILURES] = 0
    for arm in range(len(pool)):
        totals[REGRET] += ledger[PULLS, arm] * (pool[arm] - best)
        totals[ARMS] += ledger[PULLS, arm] > 0
        totals[FAILURES] += ledger[PULLS, arm] - ledger[WINS, arm]
