"""Thompson sampling (1933): draw a mean for each arm from its posterior, and play the highest."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from numpy.random import Generator

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.policies.thompson_thinning import Thinning
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.world import World


class DrawForAll(NamedTuple):
    """The rule as it is stated. It has no memory, so an agent of it is saved as its counts."""

    a: float
    b: float

    def start(self, counts: Counts, now: Now) -> None:
        pass

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        arm = int(rng.beta(self.a + counts.successes, self.b + counts.failures).argmax())
        return Choice(arm if arm < now.tried else NEW, None)  # Untried arms are all alike.

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        pass


@dataclass(frozen=True)
class Thompson(Pool):
    prior: tuple[float, float]
    compiles_agent, draws = False, True

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        return DrawForAll(*self.prior)

    def simulated_player(self, arms: int, pulls: int) -> Player:
        return Thinning.of(*self.prior, arms)

    def work(self, world: World, horizon: int) -> Work:
        return Work(horizon, 100 * self.arms**0.25)


@policy(
    "thompson",
    pooled=True,
    heeds=lambda values: values.get("prior") == "fitted",
    of_reservoir="moments",
)
def thompson(reservoir: Reservoir, prior: Literal["flat", "fitted"] = "flat") -> Thompson:
    """The highest draw from a Beta posterior; a fitted prior has the reservoir's first moments."""
    return Thompson(reservoir.fitted() if prior == "fitted" else (1.0, 1.0))
