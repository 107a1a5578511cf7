"""How a built-in index is written, so that a shortcut need not work it out for every arm."""

import math
from typing import NamedTuple, Protocol

from twotarget.bandit.rules.player import Counts
from twotarget.compiled import inlined


class Terms(NamedTuple):
    """An arm's index at level L, as constant + root·√L + linear·L."""

    constant: float
    root: float
    linear: float


class Formula(Protocol):
    def level(self, time: int) -> float:
        """The part that all arms share at this pull, such as c·ln t. It never falls."""

    def terms(self, successes: float, pulls: float, level: float, /) -> Terms: ...


@inlined
def value(terms: Terms, level: float) -> float:
    return terms.constant + terms.root * math.sqrt(level) + terms.linear * level


@inlined
def expected_successes(counts: Counts, arm: int) -> float:
    """What an index is shown: waiting pulls count at the mean of the known results, or at ½."""
    successes, known = 1.0 * counts.successes[arm], counts.successes[arm] + counts.failures[arm]
    if known == counts.pulls[arm]:
        return successes
    return successes * counts.pulls[arm] / known if known else counts.pulls[arm] / 2
