"""Follow one arm under a schedule, pull by pull.

At each pull just one failure count is fatal. Given t pulls with f failures, every order is equally
likely whatever the reservoir, so the chance of being dropped splits into the schedule's part, the
share of orders that got this far, and the reservoir's part, the chance of those counts.
"""

from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Floats
from twotarget.bandit.exact.attempts import MAX_FAILURES, attempt
from twotarget.bandit.exact.survival import surviving_share
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule

CHUNK = 2**20


@dataclass(frozen=True)
class Lifetime:
    """Both arrays are indexed by the arm's pulls t, from 0 to the last deadline."""

    dropped: Floats
    """The chance of being dropped at pull t."""

    gap: Floats
    """E[θ* − θ; not dropped by pull t], which is the expected regret of pull t + 1."""


def drops(schedule: Schedule, reservoir: Reservoir) -> tuple[Floats, Floats]:
    """For each pull t, the chance of being dropped there, and E[θ* − θ; dropped there].

    Here and below, the schedule's deadlines must already be within the horizon.
    """
    deadlines = schedule.deadlines
    dropped = _surviving_share(schedule)
    lost = np.zeros(len(dropped))
    for start in range(int(schedule.failures.min(initial=len(lost))), len(lost), CHUNK):
        part = slice(start, min(start + CHUNK, len(lost)))
        pulls = np.arange(part.start, part.stop)
        fatal = schedule.failures[np.searchsorted(deadlines, pulls)]
        chance, gap = reservoir.count_law(pulls, np.minimum(fatal, pulls))
        dropped[part] *= chance * fatal / pulls
        lost[part] = dropped[part] * gap
    return dropped, lost


def survivors(schedule: Schedule, reservoir: Reservoir) -> Floats:
    """The chance of passing the last deadline with no failure, with one, and so on."""
    length = int(schedule.deadlines.max(initial=0))
    failures = np.arange(schedule.failures.max(initial=1))
    chance = reservoir.count_law(np.full_like(failures, length), failures)[0]
    if len(schedule) < 2:
        return chance
    if _has_closed_form(schedule):  # The failures must all miss the first ℓ pulls.
        return chance * np.cumprod(np.append(1, 1 - schedule.targets[0] / (length - failures[:-1])))
    fewest = int(np.argmax(chance > 1e-25 * chance.max()))
    slopes = np.minimum(_least_slopes(schedule), fewest / length)
    share = surviving_share(schedule.failures, schedule.deadlines, slopes)[1]
    return chance * share * (failures >= fewest)


def lifetime(schedule: Schedule, reservoir: Reservoir) -> Lifetime:
    dropped, lost = drops(schedule, reservoir)
    # A kept arm's gap counts n times, so it cannot bear the rounding of the large early losses.
    # It is anchored after the first few tests, and the rest is summed from the far end.
    reach = 100 if len(schedule) > 2 else MAX_FAILURES
    few = int((schedule.failures[:8] <= reach).sum())
    early = attempt(Schedule.of(schedule.failures[:few], schedule.targets[:few]), reservoir)
    kept_gap = max(early.kept_gap - float(lost[early.length + 1 :].sum()), 0)
    lost[:-1], lost[-1] = lost[1:], kept_gap
    np.cumsum(lost[::-1], out=lost[::-1])
    return Lifetime(dropped, lost)


def work(schedule: Schedule) -> float:
    """How many states `lifetime` visits."""
    stretches = np.diff(schedule.deadlines, prepend=0).astype(float)
    if _has_closed_form(schedule):
        return float(stretches.sum())
    midway = schedule.deadlines - stretches / 2
    band = np.minimum(schedule.failures, midway) - _least_slopes(schedule) * midway
    return float((stretches * (band + 9 * np.sqrt(schedule.failures))).sum())


def _surviving_share(schedule: Schedule) -> Floats:
    """Of the orders in which pull t is the fatal failure, the share that got that far."""
    deadlines = schedule.deadlines
    if not _has_closed_form(schedule):
        return surviving_share(schedule.failures, deadlines, _least_slopes(schedule))[0]
    share = np.zeros(deadlines.max(initial=0) + 1)
    if len(schedule):
        share[schedule.failures[0] : deadlines[0] + 1] = 1
    if len(schedule) == 2:
        # The m − 1 earlier failures must all miss the first ℓ pulls: C(t−1−ℓ, m−1)/C(t−1, m−1).
        first, m = deadlines[0], schedule.failures[1]
        t = np.arange(first + m, deadlines[1] + 1.0)
        at_last = np.log1p(-first / (t[-1] - np.arange(1, m))).sum()
        steps = np.log1p(first * (m - 1.0) / (t * (t - first - m + 1)))  # From t to t + 1.
        steps[-1] = 0
        share[first + m :] = np.exp(at_last - np.cumsum(steps[::-1])[::-1])
    return share


def _has_closed_form(schedule: Schedule) -> bool:
    return len(schedule) < 2 or (len(schedule) == 2 and schedule.failures[0] == 1)


def _least_slopes(schedule: Schedule) -> Floats:
    """For each test, the least failure share at which it or a later one drops an arm."""
    slopes = (schedule.failures - 1) / schedule.deadlines
    return np.minimum.accumulate(slopes[::-1])[::-1].copy()
