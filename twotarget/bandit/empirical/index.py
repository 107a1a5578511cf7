"""An arm's Gittins index under any prior, with no tables.

Offer the arm a price λ, and let it play on for as long as its running mean stays above λ. For a
Brownian motion with drift δ = θ − λ and variance λ(1 − λ), discounted by 1 − 1/H at each pull, that
is worth a multiple of

    δ·(δ + √(δ² + 2λ(1 − λ)/H)).

The index is the price at which this averages to 0 over the arm's posterior.
"""

import math
from dataclasses import dataclass

from twotarget.bandit.empirical.grid import Grid, weigh
from twotarget.compiled import inlined, vectorised

TOLERANCE = 0.02
"""Of an index, over the standard deviation of the mean of H pulls."""

LEAST_VARIANCE = 1e-24
"""A posterior that sits on one point of the grid has none."""

MOST_STEPS = 60
"""Of Newton's method. A flat prior takes about 20 where H is 1e8."""


@dataclass
class Belief:
    """What is kept of an arm's posterior."""

    estimate: float = 0
    """Its mean."""

    index: float = 0
    strength: float = 0
    """The pulls whose mean would have the same variance."""

    results: int = 0
    """How many it rests on."""


@vectorised
def believe(
    belief: Belief, grid: Grid, points: int, successes: int, failures: int, h: float
) -> None:
    """Work out the belief of an arm with this record."""
    weigh(grid, points, 1.0 * successes, 1.0 * failures, True)
    total = moment = spread = 0.0
    for point in range(points):
        total += grid.weights[point]
        moment += grid.weights[point] * grid.rates[point]
    mean = moment / total
    for point in range(points):
        spread += grid.weights[point] * (grid.rates[point] - mean) ** 2
    belief.estimate, belief.results = mean, successes + failures
    belief.strength = mean * (1 - mean) / max(spread / total, LEAST_VARIANCE)
    belief.index = max(break_even(grid, points, mean, h), mean)


@vectorised
def break_even(grid: Grid, points: int, mean: float, h: float) -> float:
    """By Newton's method from the mean. The worth falls and is convex, so no step overshoots."""
    price = mean
    for _ in range(MOST_STEPS):
        noise = 2 * price * (1 - price) / h
        worth = slope = 0.0
        for point in range(points):
            drift = grid.rates[point] - price
            root = math.sqrt(drift * drift + noise)
            large = root + abs(drift)
            inverse = 1 / (root * large)
            stay = large if drift > 0 else noise * root * inverse  # δ + root, without cancelling.
            worth += grid.weights[point] * drift * stay
            slope += grid.weights[point] * stay * stay * large * inverse
        price = min(price + worth / slope, grid.rates[points - 1])
        if worth / slope < TOLERANCE * math.sqrt(noise):
            break
    return price


@inlined
def index_with(belief: Belief, waiting: int) -> float:
    """Waiting pulls will shrink the posterior's variance, and the bonus shrinks with it."""
    bonus = belief.index - belief.estimate
    return belief.index - bonus * waiting / (belief.strength + waiting)


@inlined
def waiting_until(belief: Belief, index: float) -> float:
    """The inverse of `index_with`, for an index above the arm's estimate."""
    return belief.strength * (belief.index - index) / (index - belief.estimate)


@inlined
def copy_belief(source: Belief, belief: Belief) -> None:
    belief.estimate, belief.index = source.estimate, source.index
    belief.strength, belief.results = source.strength, source.results
