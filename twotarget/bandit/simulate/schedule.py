"""Simulate a target schedule to a known horizon."""

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.simulate.jumps import failures_in, until_failure
from twotarget.bandit.simulate.screen import Screen, screen


def first_test(schedule: Schedule, reservoir: Reservoir) -> Screen:
    if not len(schedule):
        return screen(reservoir, 1, 0)
    return screen(reservoir, int(schedule.failures[0]), int(schedule.deadlines[0]))


def simulate(
    schedule: Schedule, reservoir: Reservoir, horizon: int, rng: Generator, size: int
) -> tuple[Floats, Floats]:
    """Each run's failures and arms tried."""
    schedule = schedule.within(horizon)
    first = first_test(schedule, reservoir)
    at_failure, targets = schedule.failures.astype(float), schedule.targets.astype(float)

    # One column for each run that is still searching; `chance` is its arm's chance of failure.
    state = np.zeros((7, size))
    state[0], state[1] = np.arange(size), horizon
    fresh = np.arange(size)
    settled = np.empty((4, size))
    while True:
        run, left, lost, arms, chance, successes, failures = state
        if len(fresh):
            pulls, lost_in_search, tried, chance[fresh], failures[fresh] = _next_arm(
                first, rng, left[fresh]
            )
            left[fresh] -= pulls
            lost[fresh] += lost_in_search
            arms[fresh] += tried
            successes[fresh] = first.length - failures[fresh]

        # No test before this one can drop the arm, so go straight to its failure.
        test = np.searchsorted(targets, successes, side="right")
        over = (test == len(targets)) | (left == 0)
        if over.any():
            done, going = np.flatnonzero(over), np.flatnonzero(~over)
            settled[:, run[done].astype(np.intp)] = state[1:5].take(done, axis=1)
            if not len(going):
                break
            state, test = state.take(going, axis=1), test[going]
            run, left, lost, arms, chance, successes, failures = state

        pulls, new_failures = until_failure(rng, chance, at_failure[test] - failures, left)
        left -= pulls
        lost += new_failures
        failures += new_failures
        successes += pulls - new_failures
        fresh = np.flatnonzero((successes < targets[test]) & (left > 0))

    left, lost, arms, chance = settled
    return lost + failures_in(rng, chance, left), arms


def _next_arm(first: Screen, rng: Generator, left: Floats) -> tuple[Floats, ...]:
    """Play until an arm is through the screen, or time is up.

    Gives the pulls, failures and arms that this took, then that arm's chance and failures.
    """
    arms, pulls, last_life = first.reject(rng, left)
    lost = arms * first.fatal
    chance, failures = np.zeros((2, len(left)))
    found = np.flatnonzero(pulls < left)
    chance[found], failures[found] = first.survivors(rng, len(found))

    # Take back the failures that fall after the horizon. They lie at random within an arm's pulls,
    # except that a dropped arm ends on one.
    if len(cut := np.flatnonzero(pulls > left)):
        extra = pulls[cut] - left[cut]
        lost[cut] -= 1 + _among(rng, first.fatal - 1, last_life[cut] - 1, extra - 1)
    arms[found] += 1
    pulls[found] += first.length
    if len(cut := found[pulls[found] > left[found]]):
        lost[cut] -= _among(rng, failures[cut], first.length, pulls[cut] - left[cut])
    return np.minimum(pulls, left), lost + failures, arms, chance, failures


def _among(rng: Generator, failures: Floats | int, pulls: Floats | int, last: Floats) -> Floats:
    """How many of the failures, placed at random among the pulls, fall in the last ones."""
    good, bad, sample = (np.asarray(x, np.int64) for x in (failures, pulls - failures, last))
    return rng.hypergeometric(good, bad, sample).astype(float)
