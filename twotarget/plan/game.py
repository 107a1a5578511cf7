"""A config's games, opponents and policies."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Literal

import numpy as np

from twotarget.arrays import digest
from twotarget.config import calls, syntax, values
from twotarget.config.calls import Call
from twotarget.config.document import Node
from twotarget.config.settings import Config
from twotarget.config.values import File
from twotarget.errors import InputError, located
from twotarget.games.classify import Classification, classify
from twotarget.games.game import GAMES, Game
from twotarget.games.jobs import GameJob, TrivialJob
from twotarget.games.opponents import Opponent
from twotarget.games.policies import GAME_POLICIES, suited
from twotarget.job import Job
from twotarget.plan.problem import Subject, joined_label, within
from twotarget.registry import Entry, Registry, Within
from twotarget.sheets.numbers import counts
from twotarget.sheets.table import read_table

OPPONENTS = Registry(Entry, supplied=("game",))


@OPPONENTS.register("worst")
def worst(*, game: Game) -> None:
    """The outcome probabilities, from a grid, that give the policy the most regret."""


@OPPONENTS.register("probabilities", positional=True)
def probabilities(chances: list[Annotated[float, Within(0, 1)]], *, game: Game) -> Opponent:
    """Independent outcomes with these chances. A plain list means the same."""
    if len(chances) != game.outcomes:
        raise InputError(f"there are {len(chances)} probabilities for {game.outcomes} outcomes")
    if abs(sum(chances) - 1) > 1e-9:
        raise InputError(
            f"the probabilities sum to {sum(chances):.10g}, not to 1; 1/3 may be written so"
        )
    return Opponent.random(np.array(chances))


@OPPONENTS.register("outcomes")
def outcomes(file: File, first: Literal[0, 1] | None = None, *, game: Game) -> Opponent:
    """A file with one outcome a row, numbered from `first`. A mapping may leave out this name."""
    table = read_table(file.path, {"outcome": counts}, {"outcomes": counts}, bare=True)
    [(name, numbers)] = table.columns.items()
    if first is None and numbers.min() > 0 and numbers.max() < game.outcomes:
        raise InputError(
            f"{file.written} holds neither 0 nor {game.outcomes}, so its outcomes may be numbered "
            "from 0 or from 1; add first: 0 or first: 1"
        )
    low = int(numbers.min() > 0) if first is None else first
    high = low + game.outcomes - 1
    table.require((numbers >= low) & (numbers <= high), name, f"is not from {low} to {high}")
    return Opponent.fixed((numbers - low).astype(int))


def read_games(config: Config) -> list[Call[Entry]]:
    if "game" not in config.nodes:
        raise config.node("game", "").refuse("required, as in game: apple-tasting")
    return calls.read(config.nodes["game"], GAMES, unnamed="matrix")


class GameProblem:
    def __init__(self, config: Config) -> None:
        config.forbid("reservoir", "a config names a reservoir or a game, not both")
        for key in ("m", "supply", "batch"):
            config.forbid(key, f"only a bandit has {key}, and this config names a game")
        self.games = read_games(config)
        self.opponents = calls.read(_named(config.node("opponent", "worst")), OPPONENTS, "outcomes")
        stated = config.nodes.get("policy")
        self.policies = calls.read(stated, GAME_POLICIES, tunable=True) if stated else []

    def __len__(self) -> int:
        return len(self.games) * len(self.opponents) * max(len(self.policies), 1)

    def subjects(self, horizons: list[int]) -> Iterator[Subject]:
        games = [(source, source.build()) for source in self.games]
        for (source, game), against in product(games, self.opponents):
            found, opponent = classify(game), against.build(game=game)
            with located(source.where):
                default = Call(GAME_POLICIES[suited(found)], {}, "", source.where)
            for call in self.policies or [default]:
                columns = {
                    "game": str(source),
                    "opponent": values.show(against.values["chances"])
                    if "chances" in against.values
                    else str(against),
                    "policy": str(call),
                    "label": joined_label(source, against, call),
                    "best_of": call.best_of,
                }
                key = f"{game.key} {digest(*opponent) if opponent else 'worst'} {call}"
                for horizon in within(horizons, source, against, call):
                    if opponent and 0 < (length := len(opponent.sequence)) < horizon:
                        cause = f"the file has {length} outcomes, fewer than the horizon {horizon}"
                        raise InputError(cause, against.where)
                    job = _job(call, found, opponent, horizon)
                    yield Subject(columns, horizon, job, f"{key} n={horizon}", "", call.where)

    def notes(self) -> list[str]:
        return []

    def files(self) -> list[File]:
        return [file for call in self.opponents for file in call.files()]

    def record(self) -> dict[str, object]:
        keys = {"game": self.games, "opponent": self.opponents, "policy": self.policies}
        return {key: calls.record(listed) for key, listed in keys.items() if listed}


def _job(call: Call[Entry], found: Classification, opponent: Opponent | None, horizon: int) -> Job:
    if found.name == "trivial":
        return TrivialJob()
    return GameJob(found, call.build(game=found.game, horizon=horizon), opponent, horizon)


def _named(node: Node) -> Node:
    """Turn each plain list of numbers into a call to `probabilities`."""

    def name(item: Node) -> Node:
        item = syntax.parse(item.text, item) if isinstance(item.value, str) else item
        if isinstance(item.value, list):
            return item.with_value({"name": item.with_value("probabilities"), "chances": item})
        return item

    listed = syntax.items(node)
    if isinstance(listed[0].value, str) and values.number(listed[0]) is not None:
        listed = [node.with_value(listed)]
    return node.with_value([name(item) for item in listed])
