"""The exact engine: a schedule's expected regret and arms, by whichever route reaches 1e-8."""

from functools import cached_property

from twotarget.bandit.exact import attempts, lifetime, renewal
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule

MAX_RENEWAL_HORIZON = 10**7
MAX_RENEWAL_WORK = 1e11


class Exact:
    """One schedule on one reservoir at one horizon."""

    def __init__(self, schedule: Schedule, reservoir: Reservoir, horizon: int) -> None:
        self.schedule, self.reservoir, self.horizon = schedule.within(horizon), reservoir, horizon

    @property
    def available(self) -> bool:
        return self._renewal_is_affordable or self.by_attempts is not None

    @property
    def seconds(self) -> float:
        if self._tries_attempts and self.by_attempts:
            return 1e-5
        return 2e-3 + 3e-7 * self.horizon + 3e-10 * lifetime.work(self.schedule)

    def values(self) -> tuple[float, float]:
        """Regret and arms, by the quicker route."""
        return (self._tries_attempts and self.by_attempts) or self.by_renewal()

    @cached_property
    def by_attempts(self) -> tuple[float, float] | None:
        """By the long-horizon formula, or None where its error may be too large."""
        last_deadline = int(self.schedule.deadlines.max(initial=0))
        if not attempts.affordable(self.schedule) or 2 * last_deadline > self.horizon:
            return None
        return attempts.attempt(self.schedule, self.reservoir).settled(self.horizon)

    def by_renewal(self) -> tuple[float, float]:
        life = lifetime.lifetime(self.schedule, self.reservoir)
        u = renewal.starts(life.dropped, self.horizon)
        regret = renewal.regret_within(life, self.horizon)[::-1]
        regret *= u
        return float(regret.sum()), float(u.sum())

    @property
    def _renewal_is_affordable(self) -> bool:
        return (
            self.horizon <= MAX_RENEWAL_HORIZON and lifetime.work(self.schedule) <= MAX_RENEWAL_WORK
        )

    @property
    def _tries_attempts(self) -> bool:
        quicker = self.horizon > 10_000 * len(self.schedule) and len(self.schedule) <= 32
        return quicker or not self._renewal_is_affordable
