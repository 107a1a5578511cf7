"""A rule at play: three functions, which the simulation loop and the agent both call.

A player is a named tuple of the rule's constants and working arrays, and the functions are its
methods. It sees counts and the time, and never the world. Arms are numbered as they are first used.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Ints

NEVER = 2**62
"""A count or a time that no run reaches."""

NEW = -1
"""In place of an arm's number: an arm that has not been tried.

As a subscript it is an array's last place, where a player may keep what it knows of such an arm.
"""

REPLACEMENT = -2
"""As NEW, from a player that is done with the latest arm, whose counts may now be forgotten."""


class Counts(NamedTuple):
    """By arm. Only results that are known count as successes or failures."""

    successes: Ints
    failures: Ints
    pulls: Ints
    """All of them, whether or not their results are known."""

    @classmethod
    def zeros(cls, size: int) -> Counts:
        return cls(*(np.zeros(size, np.int64) for _ in cls._fields))


class Now(NamedTuple):
    """Where a run stands."""

    time: int
    """The pulls so far."""

    results: int
    failures: int
    """The results that are known, and the failures among them."""

    tried: int
    """How many arms have been tried."""

    latest: int
    """The arm of the latest pull."""

    room: int
    """The most pulls that will be made before the player is asked again."""

    rest_of_batch: int
    """The pulls that are left in a batch that has begun."""

    delayed: bool
    """Whether the results of the next pulls will be held back until the batch ends."""


class Limit(NamedTuple):
    """A player is sure to keep its arm until it sees so many failures, or makes so many pulls."""

    failures: int
    pulls: int


class Choice(NamedTuple):
    arm: int
    limit: Limit | None
    """None from a player that is asked at every pull."""


class Learner(Protocol):
    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        """This arm's counts have changed: it was pulled, or results of it became known."""


class Player(Learner, Protocol):
    def start(self, counts: Counts, now: Now) -> None:
        """Work out the arrays from the counts as they stand. With no arm tried, begin a run."""

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        """The arm to pull next, and for how long."""
