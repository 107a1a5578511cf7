"""The two policies, each as the constants that its kernel needs."""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from twotarget.arrays import Floats, Ints
from twotarget.errors import InputError
from twotarget.games.classify import Classification, classify
from twotarget.games.estimators import estimator
from twotarget.games.game import Game
from twotarget.registry import Entry, Registry, Within

GAME_POLICIES = Registry(Entry, supplied=("game", "horizon"))


class Watch(NamedTuple):
    """NeighbourhoodWatch2. Actions are renumbered so that A comes first and then D."""

    actions: Ints
    """The kept actions' numbers in the game."""

    pareto: int
    edges: Ints
    """Each ordered pair (j, a) of neighbours."""

    estimators: Floats
    """v_aj/V for each edge, by kept action and outcome."""

    between: Floats
    """For each edge, 1 at the actions of N_aj."""

    parents: Ints
    """For each action of D, the neighbours a and b that it lies between."""

    alphas: Floats
    rate: float = 0.0
    """ηV."""

    gamma: float = 0.0

    @property
    def work(self) -> int:
        """Arithmetic steps in a round, roughly."""
        return 40 + self.pareto**3 + 8 * len(self.edges) + int(self.between.sum())


class Weights(NamedTuple):
    """Exponential weights with forced exploration. Actions are renumbered so that A comes first."""

    actions: Ints
    estimators: Floats
    """h_a/W for each a in A, by action and outcome."""

    rate: float
    """ηW."""

    gamma: float

    @property
    def work(self) -> int:
        return 20 + 8 * len(self.estimators) + len(self.actions)


def suited(found: Classification) -> str:
    """The policy to use for a game's class."""
    if found.name == "hopeless":
        raise InputError(
            "the game is hopeless: every policy has linear regret, so there is none to use; "
            "twotarget classify shows why"
        )
    return "exponential-weights" if found.name == "hard" else "neighbourhood-watch"


@GAME_POLICIES.register("neighbourhood-watch")
def neighbourhood_watch(
    game: Game, horizon: int, delta: Annotated[float, Within(1e-100, 1)] | None = None
) -> Watch:
    """NeighbourhoodWatch2, for easy games; its bound fails with chance delta, by default 1/n."""
    if classify(game).name == "hard":
        raise InputError(
            "the game is hard, and this policy needs an easy one; use exponential-weights"
        )
    watch = _local_games(game)
    kept = len(watch.actions)
    rate = math.sqrt(math.log(kept / (delta or 1 / horizon)) / (horizon * kept))
    gamma = min(kept * rate, 0.5)
    return watch._replace(rate=gamma / kept, gamma=gamma)


@GAME_POLICIES.register("exponential-weights")
def exponential_weights(game: Game, horizon: int) -> Weights:
    """Exponential weights with forced exploration, for any game that is not hopeless."""
    pareto, k = classify(game).cells.pareto, game.actions
    actions = np.array(pareto + [c for c in range(k) if c not in pareto])
    estimators = _global_estimators(game)[:, actions]
    largest, entropy = np.abs(estimators).max(), math.log(len(pareto))
    gamma = min(1, (largest * k / game.loss.max()) ** (2 / 3) * (entropy / horizon) ** (1 / 3))
    rate = min(gamma, math.sqrt(gamma * entropy / horizon)) / k
    return Weights(actions, np.ascontiguousarray(estimators / largest), rate, float(gamma))


@lru_cache(maxsize=8)
def _local_games(game: Game) -> Watch:
    cells = classify(game).cells
    parents = {c: p for p in cells.neighbours for c in p.between if c not in cells.pareto}
    actions = cells.pareto + list(parents)
    edges, estimators, between = [], [], []
    for pair in cells.neighbours:
        a, b = actions.index(pair.a), actions.index(pair.b)
        v = estimator(game, pair.a, pair.b, pair.between)[actions]
        edges += [(b, a), (a, b)]
        estimators += [v, -v]
        between += [[c in pair.between for c in actions]] * 2
    ends = [(actions.index(p.a), actions.index(p.b)) for p in parents.values()]
    return Watch(
        np.array(actions),
        len(cells.pareto),
        np.array(edges),
        np.array(estimators) / np.abs(estimators).max(),
        np.array(between, float),
        np.array(ends, int).reshape(-1, 2),
        np.array([pair.between[c] for c, pair in parents.items()], float),
    )


@lru_cache(maxsize=8)
def _global_estimators(game: Game) -> Floats:
    reference, *others = classify(game).cells.pareto
    found = [estimator(game, a, reference, range(game.actions)) for a in others]
    return np.array([np.zeros_like(game.loss), *found])
