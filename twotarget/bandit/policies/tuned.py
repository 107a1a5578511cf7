"""This project's own policy. `twotarget.bandit.tuning` holds the search."""

from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.exact.routes import MAX_RENEWAL_HORIZON
from twotarget.bandit.jobs import BanditJob, ScheduleJob, too_many_draws
from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule
from twotarget.bandit.simulate.effort import search_size
from twotarget.errors import InputError
from twotarget.job import Method
from twotarget.limits import MAX_HORIZON_BY_RUNS, past_limit


@dataclass(frozen=True)
class TunedJob(BanditJob):
    """A schedule that has yet to be searched for."""

    horizon: int

    @property
    def preparation_seconds(self) -> float:
        return min(0.02 + 1e-5 * self.horizon, 3)

    def obstacle(self, method: Method, horizon: int) -> str | None:
        if method == "exact":
            return past_limit(horizon, MAX_RENEWAL_HORIZON, "tuned's exact regret")
        return too_many_draws(search_size(self.reservoir, horizon))

    def prepare(self) -> Floats:
        from twotarget.bandit.tuning.search import tune

        schedule = tune(self.reservoir, self.horizon)
        return np.array([schedule.failures, schedule.targets], float)

    def prepared(self, found: Floats) -> ScheduleJob:
        return ScheduleJob(self.reservoir, self.horizon, Schedule.of(*found))


@policy("tuned")
def tuned(reservoir: Reservoir, horizon: int) -> TunedJob:
    """The best schedule that a search finds for this reservoir and horizon; it needs no tail."""
    if too_long := past_limit(horizon, MAX_HORIZON_BY_RUNS, "tuned"):
        raise InputError(too_long)
    return TunedJob(reservoir, horizon)
