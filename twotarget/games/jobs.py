"""A policy against an opponent, as a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.games import opponents
from twotarget.games.classify import Classification
from twotarget.games.opponents import Opponent
from twotarget.games.policies import Watch, Weights
from twotarget.job import Job, Method
from twotarget.limits import MAX_HORIZON_BY_PULLS, past_limit

LANES = 128
"""Runs played side by side, few enough to stay in the processor's first cache."""


@dataclass(frozen=True)
class GameJob(Job):
    """`opponent` is None until the worst has been searched for."""

    found: Classification
    player: Watch | Weights
    opponent: Opponent | None
    horizon: int

    @property
    def preparation_seconds(self) -> float:
        if self.opponent is not None:
            return 0
        candidates = opponents.grid(self.found, self.horizon)
        each = self.seconds("simulate", self.horizon)
        return 3 * len(candidates) * opponents.search_runs(candidates, each) * each

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            return "a game has no exact method, unless it is trivial"
        return past_limit(horizon, MAX_HORIZON_BY_PULLS, "a game")

    def seconds(self, method: Method, horizon: int) -> float:
        return 2e-10 * horizon * self.player.work

    def overhead(self, horizon: int) -> float:
        return 3 * self.seconds("simulate", horizon)

    def prepare(self) -> Floats:
        rng = np.random.default_rng(0)  # No block of measured runs gets this stream.

        def play(points: Floats) -> Floats:
            return self._play(Opponent(points.T, np.empty(0, np.uint8)), rng)

        candidates = opponents.grid(self.found, self.horizon)
        return opponents.worst(candidates, self.seconds("simulate", self.horizon), play)

    def prepared(self, found: Floats) -> "GameJob":
        return replace(self, opponent=Opponent.random(found))

    def sample(self, horizons: Sequence[int], rng: Generator, size: int) -> Floats:
        assert self.opponent is not None
        each_run = np.repeat(self.opponent.probabilities, size, axis=1)
        return self._play(self.opponent._replace(probabilities=each_run), rng)[None, None]

    def _play(self, opponent: Opponent, rng: Generator) -> Floats:
        from twotarget.games import kernels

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
        return {
            "scaled_regret": regret / horizon ** (1 / 2 if self.found.name == "easy" else 2 / 3)
        }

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
        return np.zeros((len(horizons), 1, size))
