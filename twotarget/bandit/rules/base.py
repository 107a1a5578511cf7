"""What every rule is, and the two kinds that cannot be played as they stand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.player import Player
from twotarget.bandit.world import World
from twotarget.limits import MAX_DRAWS, MAX_HORIZON_BY_PULLS


class Work(NamedTuple):
    steps: float
    """How often the loop asks the player to choose."""

    nanoseconds: float
    """For each step, as timed on one core and rounded. Blocks of runs are sized by it."""

    max_horizon: int = MAX_HORIZON_BY_PULLS
    max_steps: float = MAX_DRAWS


Memory = Mapping[str, Any]
"""What a player knows that its counts do not show, as plain data that is fit for JSON."""


class Rule:
    """How to choose arms, given what the policy was told: the constants that make a player."""

    one_run: ClassVar[bool] = True
    """Whether, if it does not know the horizon, one run is the best way to serve them all."""

    waits_for_batch: ClassVar[bool] = False
    """Whether it never acts on a result before the batch ends, and so may be shown each at once."""

    compiles_agent: ClassVar[bool] = False
    """Whether its agent runs as machine code, since Python would be slow."""

    draws: ClassVar[bool] = False
    """Whether its choices use the generator."""

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        """A player with room for so many arms and pulls. `memory` is empty for a new run."""
        raise NotImplementedError

    def memory(self, player: Player) -> Memory:
        return {}

    def check(self, memory: Memory, tried: int) -> None:
        """Raise if a saved memory does not suit a run that has tried so many arms."""

    def enlarged(self, player: Player, arms: int, pulls: int) -> Player:
        return self.player(arms, pulls, self.memory(player))

    def simulated_player(self, arms: int, pulls: int) -> Player:
        """A player whose choices have the same law, and which is never saved."""
        return self.player(arms, pulls, {})

    def work(self, world: World, horizon: int) -> Work:
        """What a simulated run takes, roughly and at once."""
        raise NotImplementedError

    @property
    def kind(self) -> type[Rule]:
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
    with_arms: Callable[[int], Rule] | None = None
    """A quicker way to a rule that was found before, from the size of its pool."""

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
