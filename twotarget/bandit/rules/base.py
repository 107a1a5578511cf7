"""What every rule is, and the two kinds that cannot be played as they stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir

NEVER = 2**62
"""A count or a time that no run reaches."""


class Rule:
    """How to choose arms, given what the policy was told."""

    one_run: ClassVar[bool] = True
    """Whether, if it does not know the horizon, one run is the best way to serve them all."""

    @property
    def kind(self) -> type["Rule"]:
        """What it is, or will be once it is found."""
        return type(self)


@dataclass(frozen=True)
class Search(Rule):
    """A rule that takes a while to find, so that it is found once and cached.

    Both functions of an integer take the longest run that the rule must be ready for.
    """

    finds: type[Rule]
    key: str
    """Equal just for searches that find the same."""

    seconds: Callable[[int], float]
    find: Callable[[int], Floats]
    finish: Callable[[Floats], Rule]

    @property
    def kind(self) -> type[Rule]:
        return self.finds

    @property
    def one_run(self) -> bool:  # type: ignore[override]
        return self.finds.one_run


@dataclass(frozen=True)
class Curve(Rule):
    """A yardstick: regret that is computed for a reservoir, and that nothing plays."""

    name: str
    regrets: Callable[[Reservoir, Sequence[int]], Floats]
    seconds: Callable[[int], float]
    max_horizon: int
    max_exact: int
    """Beyond this horizon it is not right to 1e-8, and its rows say so."""

    universal: bool = False
    """Whether it limits the successes of every policy, and so holds in harder worlds too."""
