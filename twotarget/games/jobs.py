"""A policy against an opponent, as a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, digest
from twotarget.games import kernels, opponents
from twotarget.games.classify import Classification
from twotarget.games.opponents import Opponent
from twotarget.games.policies import Watch, Weights
from twotarget.job import Job, Method, Preparation
from twotarget.limits import MAX_HORIZON_BY_PULLS, past_limit
from twotarget.race import ROUNDS

LANES = 128
"""Runs played side by side, few enough to stay in the processor's first cache."""


@dataclass(frozen=True)
class GameJob(Job):
    """`opponent` is None until the worst has been searched for."""

    found: Classification
    player: Watch | Weights
    opponent: Opponent | None
    horizon: int

    def preparation(self, horizon: int) -> Preparation | None:
        if self.opponent is not None:
            return None
        candidates, each = opponents.grid(self.found, horizon), self.seconds("simulate", horizon)
        runs = opponents.search_runs(candidates, each)

        def find() -> Floats:
            rng = np.random.default_rng(0)  # No block of measured runs gets this stream.
            return opponents.worst(candidates, runs, lambda opponent: self._play(opponent, rng))

        def finish(found: Floats) -> GameJob:
            return replace(self, opponent=Opponent.random(found))

        key = f"worst {self.found.game.key} {horizon} {digest(*map(np.asarray, self.player))}"
        return Preparation(key, ROUNDS * len(candidates) * runs * each, find, finish)

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            return "a game has no exact method, unless it is trivial"
        return past_limit(horizon, MAX_HORIZON_BY_PULLS, "a game")

    def seconds(self, method: Method, horizon: int) -> float:
        return 2e-10 * horizon * self.player.work

    def block_seconds(self, horizon: int) -> tuple[float, float]:
        each = self.seconds("simulate", horizon)
        return each, 3 * each

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        assert self.opponent is not None
        each_run = np.repeat(self.opponent.probabilities, size, axis=1)
        regrets = self._play(self.opponent._replace(probabilities=each_run), rng)
        return np.array([[regrets, regrets]])

    def _play(self, opponent: Opponent, rng: Generator) -> Floats:
        player, loss, regrets = self.player, self.found.game.loss, []
        for start in range(0, opponent.probabilities.shape[1], LANES):
            probabilities = opponent.probabilities[:, start : start + LANES].copy()
            facing = opponent._replace(probabilities=probabilities)
            tally = np.zeros((len(player.actions), loss.shape[1], probabilities.shape[1]), np.int32)
            if isinstance(player, Watch):
                kernels.neighbourhood_watch(rng, player, facing, self.horizon, tally)
            else:
                kernels.exponential_weights(rng, player, facing, self.horizon, tally)
            regrets.append(facing.regrets(loss, player.actions, tally))
        return np.concatenate(regrets)

    def columns(self, horizon: int, regret: float) -> dict[str, float]:
        exponent = 1 / 2 if self.found.name == "easy" else 2 / 3
        return {"scaled_regret": regret / horizon**exponent, "exponent": exponent}

    def findings(self) -> dict[str, object]:
        if self.opponent is None or len(self.opponent.sequence):
            return {}
        return {"probabilities": self.opponent.probabilities[:, 0].tolist()}


class TrivialJob(Job):
    """Either policy plays the one action that is always best."""

    def obstacle(self, method: Method, horizon: int) -> str | None:
        return None

    def seconds(self, method: Method, horizon: int) -> float:
        return 1e-8

    def exact(self, horizons: Sequence[int]) -> Floats:
        return np.zeros((len(horizons), 1))

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        return np.zeros((len(horizons), 2, size))
