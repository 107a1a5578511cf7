"""This project's policy for a finite supply and for batches, after Gittins (1979).

With few batches, the index alone would try more arms than it can ever sort out. So a short search,
on the reservoir that the policy is told, finds how many to try. That number does not depend on the
supply, and so more arms to choose from never do harm.
"""

from dataclasses import dataclass, replace

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.bandit.estimate import Runs
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.policies.gittins_player import Belief, HighestIndex, Rung
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Memory, Search, Work
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.player import NEVER, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.simulate.looping import InLoop
from twotarget.bandit.stopping import indices
from twotarget.bandit.stopping.gittins_tables import HORIZON_FACTOR, RUNGS, Tables
from twotarget.bandit.world import World
from twotarget.compiled.records import records
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_POOL, past_limit
from twotarget.race import ROUNDS, Race

PILOT_RUNS = 12
"""Enough to know within a third how many arms a run tries."""

AMPLE = 12
"""So many times the arms that a run tries on average are, in effect, no limit."""

SEARCH_SECONDS = 1.5
"""What the pilot runs in batches may take, unless one of each size takes longer."""


@dataclass(frozen=True, eq=False)
class Gittins(Pool):
    """A new arm competes with its own index, until the pool is used up."""

    tables: Tables
    horizon: int
    batch: int

    def player(self, arms: int, pulls: int, memory: Memory) -> Player:
        rungs, weight = self.rung_ends, waiting_weight(self.horizon / self.batch)
        working = Rung(), records(Belief, arms + 1), MaxTree.of(arms)
        return HighestIndex(self.tables, rungs, weight, self.arms or NEVER, *working)

    def work(self, world: World, horizon: int) -> Work:
        reservoir, batch = world.reservoir, world.batch
        arms = min(prospects(reservoir, horizon).arms, self.arms or NEVER)
        sorting = 3 * arms / max(reservoir.top - reservoir.mean_gap(), 1e-9) + horizon**0.7
        return Work(min(horizon, sorting + (batch > 1) * horizon / batch**0.5), 150)

    @property
    def rung_ends(self) -> Ints:
        """The last pull of each rung. What a batch teaches serves only the pulls after it."""
        factor = batch_factor(self.horizon / self.batch) if self.batch > 1 else HORIZON_FACTOR
        rungs = np.arange(1, len(self.tables.leads))
        fewest_left = np.maximum(np.ceil(2 ** ((rungs - 0.5) / RUNGS) / factor), 2).astype(np.int64)
        return np.append(NEVER, (self.horizon + 1 - fewest_left) // self.batch * self.batch)


# Both formulas were fitted by simulation, on three Beta reservoirs and 3 to 500 batches.


def batch_factor(batches: float) -> float:
    """H over the pulls left. With few batches, there is little time to follow up on an arm."""
    return min(max(batches**0.3 / 4, 0.5), HORIZON_FACTOR)


def waiting_weight(batches: float) -> float:
    """What a waiting pull counts for. With many batches, it pays to wait for its result."""
    return min(max(batches**0.25, 1.0), 4.0)


@policy("gittins")
def gittins(reservoir: Reservoir, horizon: int, supply: int | None, batch: int) -> Search:
    """The highest Gittins index; for a finite supply or batches, on any reservoir."""
    if too_long := past_limit(horizon, MAX_HORIZON_BY_PULLS, "gittins"):
        raise InputError(too_long)

    def with_arms(arms: int) -> Gittins:
        return Gittins(indices.tables(reservoir, horizon), horizon, batch, arms=arms)

    def find(reach: int) -> Floats:
        rule = with_arms(0)
        arms = np.float32(_arms_to_try(rule, World(reservoir, batch=batch)))
        return np.append(arms, rule.tables.leads)

    def finish(found: Floats) -> Gittins:
        (prices, times), arms, leads = indices.frame(reservoir, horizon), found[0], found[1:]
        tables = Tables(prices, times, leads.reshape(-1, len(times), len(prices)))
        return Gittins(tables, horizon, batch, arms=min(int(arms), supply or MAX_POOL))

    key, seconds = f"gittins {reservoir.key} {horizon} {batch}", 1 + SEARCH_SECONDS * (batch > 1)
    return Search(Gittins, key, lambda reach: seconds, find, finish, with_arms)


def _arms_to_try(rule: Gittins, world: World) -> int:
    """Without batches, an ample number. With them, the best by successive halving on pilot runs."""

    def engine(arms: int) -> InLoop:
        return InLoop(replace(rule, arms=arms), world, world.reservoir.fitted(), shared=False)

    def pilot(arms: int, runs: range) -> Runs:
        rng = np.random.default_rng(runs.start)  # No block of measured runs gets these streams.
        [sample] = engine(arms).sample([rule.horizon], rng, len(runs))
        return Runs(*sample[:-1])

    def regret(arms: int, runs: range) -> float:
        """Less the part that is due to how good the pool's best arm happened to be."""
        played = pilot(arms, runs)
        surprise = played.reach_gap - rule.horizon * world.shortfall(arms)
        return float((played.regret - surprise).mean())

    most = min(rule.horizon, MAX_POOL)
    tried = pilot(most, range(PILOT_RUNS if world.batch == 1 else PILOT_RUNS // 4)).arms.mean()
    ample = min(round(AMPLE * tried), most)
    if world.batch == 1:
        return ample
    # From twice what it tries when it has no limit, down by factors of √2.
    sizes = np.unique([*np.ceil(tried * 2 ** -np.arange(-1, 10, 0.5)).astype(int), ample])
    sizes = sizes[sizes <= ample]
    each = ROUNDS * sum(engine(int(arms)).effort(rule.horizon).seconds for arms in sizes)
    race = Race(len(sizes), min(max(int(SEARCH_SECONDS / each), 1), 100))
    while not race.over:
        race.record(np.array([regret(int(arms), race.runs) for arms in sizes[race.left]]))
    return int(sizes[race.winner])
