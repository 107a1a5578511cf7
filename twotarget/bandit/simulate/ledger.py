"""For engines that go pull by pull: each arm's counts, of which the rule sees only some."""

from twotarget.arrays import Floats
from twotarget.compiled import inlined

WINS, PULLS, KNOWN_WINS, KNOWN = range(4)
"""The rows of a ledger, which has a column for each arm. The last two leave out waiting pulls."""


@inlined
def reveal(ledger: Floats, arm: int) -> None:
    ledger[KNOWN_WINS, arm], ledger[KNOWN, arm] = ledger[WINS, arm], ledger[PULLS, arm]
