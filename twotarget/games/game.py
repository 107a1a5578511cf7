"""A game's two matrices, and the games that a config can name."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import product
from typing import Annotated, Literal

import numpy as np

from twotarget.arrays import digest
from twotarget.errors import InputError
from twotarget.registry import Entry, Registry, Within

MAX_ACTIONS = 64
MAX_OUTCOMES = 256

GAMES = Registry(Entry)
Loss = Annotated[Fraction, Within(-1e150, 1e150)]


class Game:
    """Action c at outcome i costs `loss[c, i]`, and shows only `symbols[c, i]`.

    Regret is blind to a constant added to a column, so each column's least loss is taken off.
    """

    def __init__(
        self, loss: Sequence[Sequence[Fraction | int]], feedback: Sequence[Sequence[Hashable]]
    ) -> None:
        shape = _shape("loss", loss)
        if (other := _shape("feedback", feedback)) != shape:
            raise InputError(
                f"loss is {shape[0]} by {shape[1]} but feedback is {other[0]} by {other[1]}; "
                "both need a row for each action and a column for each outcome"
            )
        if shape[0] > MAX_ACTIONS or shape[1] > MAX_OUTCOMES:
            raise InputError(
                f"a game is limited to {MAX_ACTIONS} actions and {MAX_OUTCOMES} outcomes"
            )
        self.actions, self.outcomes = shape
        exact = np.array(loss, object)
        self.loss = (exact - exact.min(axis=0)).astype(float)
        self.symbols = np.array([[list(row).index(symbol) for symbol in row] for row in feedback])
        self.key = digest(self.loss, self.symbols)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


def _shape(name: str, rows: Sequence[Sequence[object]]) -> tuple[int, int]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"{name} is ragged: row {number} has length {len(row)}, row 1 has {len(rows[0])}"
            )
    return len(rows), len(rows[0])


@GAMES.register("matrix")
def matrix(loss: list[list[Loss]], feedback: list[list[Fraction | str]]) -> Game:
    """Any game: rows are actions and columns are outcomes. A mapping may leave out this name."""
    return Game(loss, feedback)


@GAMES.register("apple-tasting")
def apple_tasting() -> Game:
    """Sell an apple unseen, or taste it and learn whether it was rotten."""
    return Game([[1, 0], [0, 1]], [[1, 1], [1, 2]])


@GAMES.register("spam")
def spam(cost: Loss | None = None) -> Game:
    """Call a message spam or not and learn nothing, or ask the user at a cost, by default 1/3."""
    cost = Fraction(1, 3) if cost is None else cost
    return Game([[0, 1], [1, 0], [cost, cost]], [[1, 1], [1, 1], [1, 2]])


@GAMES.register("label-efficient")
def label_efficient() -> Game:
    """Ask for the label at the cost of a mistake, or predict it blind."""
    return Game([[1, 1], [1, 0], [0, 1]], [[1, 2], [1, 1], [1, 1]])


@GAMES.register("dynamic-pricing")
def dynamic_pricing(
    prices: Annotated[int, Within(2, MAX_ACTIONS)] = 4,
    loss: Literal["revenue", "valuation"] = "revenue",
    cost: Loss | None = None,
) -> Game:
    """Post a price and see if it sells. A sale loses −price, or the valuation less the price."""
    unsold = cost if cost is not None else 1 if loss == "revenue" else 2
    levels = range(prices)

    def lost(price: int, value: int) -> Fraction | int:
        return unsold if price > value else -price if loss == "revenue" else value - price

    return Game(
        [[lost(price, value) for value in levels] for price in levels],
        [[price <= value for value in levels] for price in levels],
    )


@GAMES.register("bandit")
def bandit(arms: Annotated[int, Within(2, 8)] = 2) -> Game:
    """The Bernoulli bandit: an outcome fixes every arm's reward, and the pulled arm's is seen."""
    losses = list(zip(*product((1, 0), repeat=arms), strict=True))
    return Game(losses, losses)


@GAMES.register("full-information")
def full_information(actions: Annotated[int, Within(2, MAX_ACTIONS)] = 2) -> Game:
    """Guess the outcome, and then see it."""
    choices = range(actions)
    return Game([[int(a != i) for i in choices] for a in choices], [choices] * actions)
