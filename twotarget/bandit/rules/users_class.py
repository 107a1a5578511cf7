"""A user's class."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from numpy.random import Generator

from twotarget.bandit.rules.base import Rule
from twotarget.errors import RunError


@dataclass(frozen=True)
class UsersClass(Rule):
    """Objects with `select`, and with `update` or `streak`."""

    factory: Any
    told: Mapping[str, Any]
    values: Mapping[str, Any]
    random: bool

    def make(self, rng: Generator) -> Any:
        """Each has its own copy of the parameters, in case it changes a list."""
        own = {"rng": rng} if self.random else {}
        return self.factory(**self.told, **deepcopy(self.values), **own)

    @property
    def by_streaks(self) -> bool:
        return not callable(getattr(self.factory, "update", None))

    @property
    def takes_arm(self) -> bool:
        """Whether results may reach it late, since it is told whose they are."""
        return not self.by_streaks and "arm" in inspect.signature(self.factory.update).parameters


NEEDS_ARM = "a class can have several pulls waiting only if it has update(self, reward, arm)"


def check_number(number: object) -> None:
    if not isinstance(number, Integral):
        raise RunError(f"select() must return an arm's number, not {number!r}")
