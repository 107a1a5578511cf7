"""The least regret of any policy.

Let ε be the least ratio of expected regret to expected pulls, over all rules for stopping one arm
within n pulls. Whatever a policy does, each arm that it tries is stopped by such a rule, so its
regret is at least n·ε.

That is the solver's problem with an exponent of 1: if a drop costs ε for each pull that is left,
then a new arm just breaks even.
"""

import math

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.sketch import sketch
from twotarget.bandit.rules.effort import prospects
from twotarget.bandit.stopping.solver import (
    FINE,
    LOOK_BELOW,
    ROUGH,
    Accuracy,
    all_alike,
    for_horizon,
)

MAX_EXACT = 20_000
"""Up to this horizon every pull is a stage, which takes a fraction of a second."""

EXACT = Accuracy(growth=0, tolerance=1e-9, last_step=1e-3, foresight=1, deviations=8)
"""Beyond 8 standard deviations lies a chance of 1e-15."""

STAGED = FINE._replace(tolerance=5e-5, last_step=1e-3, foresight=1, precise=True)
"""The arm sees a stage's results before it pays for them, so this errs down, as a bound must."""

FOR_A_RANGE = Accuracy(growth=0.06, tolerance=5e-3, deviations=5)
"""On two catalogues, a range by this was within 0.5% of one by `ROUGH`."""

FINENESS = 12
"""Of the reservoir's sketch: twice what the policies use."""

MARGIN = 1e-4
"""Taken off as well, for the grid's own error. Chosen by trial."""


def rough_bound(reservoir: Reservoir, horizon: int) -> float:
    """To about a percent, unless good arms are very rare. It may be too high."""
    if all_alike(reservoir):
        return 0
    return _least(sketch(reservoir), horizon, ROUGH, guess=math.inf)


def bounds_on_resamples(fitted: Reservoir, horizon: int) -> list[float]:
    """Rough bounds, for a catalogue's fit and then for each of its resamples.

    Each search starts from the fit's successes, in proportion to a quick guess at the two.
    """

    def bound(reservoir: Reservoir, guess: float) -> float:
        return 0 if all_alike(reservoir) else _least(sketch(reservoir), horizon, FOR_A_RANGE, guess)

    def guessed_successes(reservoir: Reservoir) -> float:
        return max(horizon - prospects(reservoir, horizon).failures, 1e-9)

    bounds = [bound(fitted, math.inf)]
    proportion = (horizon * fitted.top - bounds[0]) / guessed_successes(fitted)
    for other in fitted.resamples:
        guess = horizon * other.top - proportion * guessed_successes(other)
        bounds.append(bound(other, guess if guess > 0 else math.inf))
    return bounds


def least_regret(reservoir: Reservoir, horizon: int) -> float:
    """n·ε, or beyond `MAX_EXACT` a little less."""
    if not (rough := rough_bound(reservoir, horizon)):
        return 0

    def just_below(regret: float, share: float) -> float:
        successes = horizon * reservoir.top - regret
        return regret - share * min(regret, successes)

    guess = just_below(rough, LOOK_BELOW / 2)  # A first guess that is too low saves a last look.
    if horizon <= MAX_EXACT:
        return _least(reservoir, horizon, EXACT, guess)
    return just_below(_least(sketch(reservoir, FINENESS), horizon, STAGED, guess), MARGIN)


def _least(reservoir: Reservoir, horizon: int, accuracy: Accuracy, guess: float) -> float:
    return for_horizon(reservoir, horizon, 1, accuracy, guess, last_stage=horizon).cost
