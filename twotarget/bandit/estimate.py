"""Expected regret from simulated runs, with an error that allows for what they did not meet.

Much of a run's luck lies in the best arm within its reach: the best of its pool, or of a finite
supply. That arm's law is known, so it serves as a control variate. And where a reservoir has arms
too rare to be sure of a place in the sample, the sample's own spread is no guide to the error.
"""

import math
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.world import Gaps, World
from twotarget.job import Estimate, standard_error

FEWEST_FOR_A_SLOPE = 10
"""Fewer runs than this are simply averaged: a slope from them would add more noise than it took."""

SURE_TO_MEET = 10
"""Arms that the runs expect to meet this often are missed by one sample in 22,000."""

ROUNDING = 1e-13
"""What is left of a sum of runs' losses, as a share of it, when an equal one is taken away."""


class Runs(NamedTuple):
    """By run. A gap is how far a mean is below θ*, summed over the pulls of the horizon."""

    regret: Floats
    """Pseudo-regret, against the best arm that exists."""

    arms: Floats
    supply_gap: Floats
    """Of the best arm that exists."""

    reach_gap: Floats
    """Of the best arm that the policy could have played."""


def with_control(world: World, reach: int, horizon: int, runs: Runs) -> Estimate:
    """For a policy that can play only the first `reach` arms."""
    if len(runs.regret) < FEWEST_FOR_A_SLOPE:
        return plain(world, horizon, runs.regret, runs.arms)
    loss = runs.regret + runs.supply_gap  # Against θ*, so never below `reach_gap`.
    best = world.best_of(reach)
    gaps = horizon * best.gaps
    # A pool whose gap exceeds every run's loss surely loses the excess, whatever the slope.
    unmet = Gaps(np.maximum(gaps - loss.max(), 0), best.chances).mean
    luck = runs.reach_gap - (horizon * best.mean - unmet)
    adjusted = loss - _slopes(runs.reach_gap, loss) * luck
    common = horizon * world.shortfall(world.supply)  # Lost by every policy, so it is no regret.
    found = float(adjusted.mean()) + unmet - common, standard_error(adjusted)
    regret, stderr = (0.0 if abs(x) <= ROUNDING * common else x for x in found)
    return _possible(world, horizon, regret, stderr, runs.arms)


def plain(world: World, horizon: int, regrets: Floats, arms: Floats) -> Estimate:
    return _possible(world, horizon, float(regrets.mean()), standard_error(regrets), arms)


def _slopes(x: Floats, y: Floats) -> Floats:
    """For each run, the least-squares slope of y on x among the other runs, which avoids bias.

    It lies between 0, where the policy never finds its best arm, and 1, where it plays only that.
    """
    x, y, share = x - x.mean(), y - y.mean(), len(x) / (len(x) - 1)
    spread = (x * x).sum()
    others = spread - share * x * x
    varied = (others > 1e-9 * spread) & (np.ptp(x) > 0)  # Anything less is rounding.
    slopes = np.divide((x * y).sum() - share * x * y, others, out=np.ones(len(x)), where=varied)
    return slopes.clip(0, 1)


def _possible(world: World, horizon: int, regret: float, stderr: float, arms: Floats) -> Estimate:
    """No policy has more regret than one that never succeeds."""
    most = horizon * max(world.reservoir.top - world.shortfall(world.supply), 0)
    tried = float(arms.mean())
    stderr = max(stderr, _error_from_outliers(world, horizon, tried, len(arms)))
    return Estimate(min(max(regret, 0), most), stderr, (0, most), {"arms": tried})


def _error_from_outliers(world: World, horizon: int, tried: float, runs: int) -> float:
    """The standard error due to arms that are rare, and unlike any that are not.

    The runs meet a Poisson number of them. A good one may change every pull of its run, and a bad
    one is taken to get an average arm's share of the pulls.
    """
    nodes = world.reservoir.nodes(1, 1)
    chances, gaps = np.exp(nodes.log_weight), nodes.gap
    above_mean = nodes.mean(gaps) - gaps
    rarity = min(SURE_TO_MEET / (runs * tried), 1 / 4)
    good = _outlying_square(above_mean, chances, rarity)
    bad = _outlying_square(-above_mean[::-1], chances[::-1], rarity)
    return horizon * math.sqrt((good * tried + bad / tried) / runs)


def _outlying_square(distances: Floats, chances: Floats, rarity: float) -> float:
    """E[excess²] over twice the furthest common distance, which a smooth tail hardly passes.

    The distances from the mean fall, and those in the first share `rarity` are the rare ones.
    """
    rare = int(np.searchsorted(np.cumsum(chances), rarity))
    excess = np.maximum(distances[:rare] - 2 * max(distances[rare], 0), 0)
    return float((chances[:rare] * excess * excess).sum())
