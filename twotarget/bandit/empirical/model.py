"""What a run believes: a prior that was learnt from its arms, and each arm's belief under it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from twotarget.bandit.empirical.grid import Grid, Spacing, lay_out, space, weigh
from twotarget.bandit.empirical.index import Belief, believe, copy_belief
from twotarget.bandit.empirical.prior import Weighing, Window, learn_prior
from twotarget.bandit.empirical.tally import Tally, count_records, slot_of
from twotarget.bandit.rules.player import NEW, Counts
from twotarget.compiled import inlined
from twotarget.compiled.records import records

MEMOS = 2**12
"""Most arms pass through the same few records, so the beliefs of so many are kept."""


@dataclass
class Memo:
    """What the belief in the same place was worked out for."""

    successes: int
    failures: int
    edition: int


@dataclass
class Status:
    points: int = 0
    """Of the grid."""

    with_results: int = 0
    """Of the arms."""

    h: float = 1
    """The H that the beliefs were worked out for."""

    edition: int = 0
    """Rises whenever H or the prior may have changed."""


class Model(NamedTuple):
    spacing: Spacing
    grid: Grid
    weighing: Weighing
    tally: Tally
    beliefs: Sequence[Belief]
    """By arm, and last a new arm's."""

    memos: Sequence[Memo]
    remembered: Sequence[Belief]
    status: Status

    @classmethod
    def of(cls, arms: int, spacing: Spacing, window: Window) -> Model:
        prior = spacing, Grid.blank(), Weighing.of(window), Tally.of(arms)
        beliefs = records(Belief, arms + 1), records(Memo, MEMOS), records(Belief, MEMOS)
        return cls(*prior, *beliefs, Status())


@inlined
def place_points(model: Model) -> None:
    """Of the grid, by the spacing as it stands."""
    model.status.points = lay_out(model.grid, model.spacing)


def improve(model: Model, counts: Counts, arms: int, price: float, results: int) -> bool:
    """Learn the prior on a grid around this price. Gives whether the learning has settled."""
    space(model.spacing, price, results)
    place_points(model)
    points, distinct = model.status.points, count_records(model.tally, counts, arms)
    return learn_prior(model.weighing, model.grid, points, model.tally.records[:distinct])


def believe_all(model: Model, counts: Counts, arms: int, h: float) -> None:
    """Under the prior as it stands, for this H."""
    status = model.status
    status.h = h
    status.with_results, status.edition = 0, status.edition + 1
    _recall(model, NEW, 0, 0)
    for arm in range(arms):
        _recall(model, arm, counts.successes[arm], counts.failures[arm])
        status.with_results += model.beliefs[arm].results > 0


@inlined
def believe_one(model: Model, counts: Counts, arm: int) -> None:
    """The same for one arm, if it has new results."""
    before = model.beliefs[arm].results
    if counts.successes[arm] + counts.failures[arm] != before:
        model.status.with_results += not before
        _recall(model, arm, counts.successes[arm], counts.failures[arm])


@inlined
def _recall(model: Model, arm: int, successes: int, failures: int) -> None:
    slot, status = slot_of(successes, failures, MEMOS - 1), model.status
    memo, belief = model.memos[slot], model.remembered[slot]
    if memo.edition != status.edition or memo.successes != successes or memo.failures != failures:
        memo.successes, memo.failures, memo.edition = successes, failures, status.edition
        believe(belief, model.grid, status.points, successes, failures, status.h)
    copy_belief(belief, model.beliefs[arm])


def share_above(model: Model, rate: float) -> float:
    """Of new arms."""
    grid, above = model.grid, 0.0
    weigh(grid, model.status.points, 0.0, 0.0, True)
    for point in range(model.status.points):
        above += grid.weights[point] * (grid.rates[point] >= rate)
    return float(above / grid.weights[: model.status.points].sum())
