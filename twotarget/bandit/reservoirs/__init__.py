"""Reservoirs, made from the parameters that a config gives."""

from typing import Annotated

import numpy as np

from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.base import Reservoir
from twotarget.bandit.reservoirs.closed_forms import Beta, Uniform
from twotarget.bandit.reservoirs.scipy_stats import Scipy
from twotarget.bandit.roots import rational
from twotarget.bandit.theory import Tail
from twotarget.errors import InputError
from twotarget.registry import Within

__all__ = ["Alpha", "Reservoir", "Shape"]


Chance = Annotated[float, Within(0, 1)]
Shape = Annotated[float, Within(1e-6, 1e6)]
Alpha = Annotated[float, Within(1e-100, 1e100)]


def uniform(low: Chance = 0, high: Chance = 1) -> Reservoir:
    """Means spread evenly between low and high."""
    if low >= high:
        raise InputError("low must be below high; for a single mean, use discrete")
    return Beta(1, 1) if (low, high) == (0, 1) else Uniform(low, high)


def beta(a: Shape, b: Shape) -> Reservoir:
    """Means from Beta(a, b), whose tail has β = b."""
    return Beta(a, b)


def scipy(
    distribution: str,
    /,
    *shapes: float,
    alpha: Alpha | None = None,
    beta: Shape | None = None,
    **options: float,
) -> Reservoir:
    """A continuous scipy.stats distribution within [0, 1]; alpha and beta state its tail."""
    reservoir = Scipy(distribution.lower(), list(shapes), options)
    if alpha is None and beta is None:
        return reservoir
    if alpha is None or beta is None:
        raise InputError("to state the tail, give both alpha and beta")
    if reservoir.top < 1:
        raise InputError(
            f"the support ends at {reservoir.top:g}, so there is no tail at 1 to state"
        )
    reservoir.tail = Tail(rational(alpha), rational(beta))
    reservoir.key += f" with tail ({alpha},{beta})"
    return reservoir


def discrete(
    means: list[Chance], weights: list[Annotated[float, Within(0, 1e100)]] | None = None
) -> Reservoir:
    """A list of means, equally likely unless weights are given."""
    if weights is None:
        weights = [1.0] * len(means)
    if len(weights) != len(means):
        raise InputError(f"there are {len(means)} means but {len(weights)} weights")
    if not any(weights):
        raise InputError("at least one weight must be positive")
    return Discrete(np.array(means, float), np.array(weights, float))
