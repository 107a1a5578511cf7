"""This project's own schedules. `twotarget.bandit.stopping` holds the searches."""

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.base import Search
from twotarget.bandit.rules.rising import Rising
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping.ladder import Ladder
from twotarget.bandit.stopping.search import tune
from twotarget.errors import InputError
from twotarget.limits import MAX_HORIZON_BY_RUNS, past_limit


@policy("tuned")
def tuned(reservoir: Reservoir, horizon: int) -> Search:
    """The best schedule that a search finds for this reservoir and horizon; it needs no tail."""
    if too_long := past_limit(horizon, MAX_HORIZON_BY_RUNS, "tuned"):
        raise InputError(too_long)

    def find(reach: int) -> Floats:
        schedule = tune(reservoir, horizon)
        return np.array([schedule.failures, schedule.targets], float)

    seconds = min(0.02 + 1e-5 * horizon, 3)
    return Search(
        Schedule,
        f"tuned {reservoir.key} {horizon}",
        lambda reach: seconds,
        find,
        lambda found: Schedule.of(*found),
    )


@policy("tuned-anytime")
def tuned_anytime(reservoir: Reservoir) -> Search:
    """The same for an unknown horizon: a schedule for each time, with nothing to set."""
    ladder = Ladder(reservoir)
    return Search(
        Rising,
        f"tuned-anytime {reservoir.key}",
        lambda reach: 0.05 * reach.bit_length(),
        lambda reach: Rising.tabulate(ladder, reach),
        lambda found: Rising(ladder, found),
    )
