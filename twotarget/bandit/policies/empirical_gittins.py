"""This project's policies for a reservoir that is unknown. `twotarget.bandit.empirical` has how."""

import math
from dataclasses import dataclass

from twotarget.bandit.empirical.grid import COARSEST, FINEST, REACH, Grid, Spacing, lay_out
from twotarget.bandit.empirical.model import Model
from twotarget.bandit.empirical.player import LearntIndex, Plan
from twotarget.bandit.empirical.prior import Window
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.rules.base import Memory, Work
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.rules.player import NEVER, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.tree import MaxTree
from twotarget.bandit.world import World
from twotarget.compiled.records import from_fields, to_fields


@dataclass(frozen=True)
class EmpiricalGittins(Pool):
    horizon: int
    """It is 0 if unknown."""

    batch: int

    def player(self, arms: int, pulls: int, memory: Memory) -> LearntIndex:
        spacing, window = from_fields(Spacing, memory), from_fields(Window, memory)
        model, log_prior = Model.of(arms, spacing, window), memory.get("log_prior", [])
        model.grid.log_prior[: len(log_prior)] = log_prior
        plan, supply, indices = from_fields(Plan, memory), self.arms or NEVER, MaxTree.of(arms)
        return LearntIndex(
            self.horizon, self.batch, supply, withheld=0, plan=plan, model=model, indices=indices
        )

    def memory(self, player: Player) -> Memory:
        """The latest fit, so that a saved agent need not repeat it."""
        assert isinstance(player, LearntIndex)
        model = player.model
        return {
            **to_fields(Plan, player.plan),
            **to_fields(Spacing, model.spacing),
            **to_fields(Window, model.weighing.window),
            "log_prior": model.grid.log_prior[: _points(model.spacing)].tolist(),
        }

    def check(self, memory: Memory, tried: int) -> None:
        plan, spacing = from_fields(Plan, memory), from_fields(Spacing, memory)
        numbers = [*to_fields(Window, from_fields(Window, memory)).values(), *memory["log_prior"]]
        if not (
            0 < plan.h < math.inf
            and 0 < plan.price < 1
            and plan.most_untested > 0
            and abs(spacing.centre) <= REACH
            and FINEST <= spacing.gap <= COARSEST
            and len(memory["log_prior"]) == _points(spacing)
            and all(abs(number) < 1e6 for number in numbers)
        ):
            raise ValueError("its fit is not one that this policy could have made")

    def work(self, world: World, horizon: int) -> Work:
        """The fits cost about as much as 4,000 steps, and each arm takes about 40 (timed)."""
        arms = min(prospects(world.reservoir, horizon).arms, self.arms or NEVER)
        batches = (self.batch > 1) * horizon / self.batch
        return Work(4000 + min(40 * arms + 3 * batches, horizon), 250)


def _points(spacing: Spacing) -> int:
    return lay_out(Grid.blank(), spacing)


@policy("empirical-gittins", minds_supply=True, reserved=False)
def empirical_gittins(horizon: int, supply: int | None, batch: int) -> EmpiricalGittins:
    """The highest Gittins index, under a reservoir that it learns as it plays; nothing to set."""
    return EmpiricalGittins(horizon, batch, arms=supply or 0)


@policy("empirical-gittins-anytime", minds_supply=True, reserved=False)
def empirical_gittins_anytime(supply: int | None, batch: int) -> EmpiricalGittins:
    """The same for an unknown horizon, which it takes to be three times the time so far."""
    return EmpiricalGittins(0, batch, arms=supply or 0)
