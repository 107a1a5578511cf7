"""The exact engine: a schedule's expected regret and arms, by whichever route reaches 1e-8."""

from twotarget.bandit.exact import lifetime, renewal, trials
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.schedule import Schedule

MAX_RENEWAL_HORIZON = 10**7
MAX_RENEWAL_WORK = 1e11


def by_trials(schedule: Schedule, reservoir: Reservoir, horizon: int) -> tuple[float, float] | None:
    """Regret and arms by the long-horizon formula, or None where its error may be too large."""
    schedule = schedule.within(horizon)
    if not trials.affordable(schedule) or 2 * int(schedule.deadlines.max(initial=0)) > horizon:
        return None
    return trials.trial(schedule, reservoir).settled(horizon)


def renewal_is_affordable(schedule: Schedule, horizon: int) -> bool:
    return (
        horizon <= MAX_RENEWAL_HORIZON
        and lifetime.work(schedule.within(horizon)) <= MAX_RENEWAL_WORK
    )


def by_renewal(schedule: Schedule, reservoir: Reservoir, horizon: int) -> tuple[float, float]:
    """Regret and arms by the renewal equation."""
    life = lifetime.lifetime(schedule.within(horizon), reservoir)
    u = renewal.starts(life.dropped, horizon)
    regret = renewal.regret_within(life, horizon)[::-1]
    regret *= u
    return float(regret.sum()), float(u.sum())


def evaluate(schedule: Schedule, reservoir: Reservoir, horizon: int) -> tuple[float, float]:
    """Regret and arms by the quicker route."""
    worth_trying = len(schedule) <= 2 or not renewal_is_affordable(schedule, horizon)
    settled = by_trials(schedule, reservoir, horizon) if worth_trying else None
    return settled or by_renewal(schedule, reservoir, horizon)
