"""A shortcut for Thompson sampling: draw only for the arms that could win.

Take a bar that the winning draw nearly always clears. Most arms' draws fall below it, and their
values do not matter. To get the others by thinning (Lewis and Shedler, 1979):

1. Above the bar, an arm's Beta density lies under an exponential, its envelope: it is log-concave.
2. At each pull the arm becomes a candidate with the envelope's mass as its chance. So the next pull
   at which it does is geometric, and is entered in a calendar.
3. A candidate proposes a point under its envelope, and keeps it with the ratio of density to
   envelope. That gives exactly the arm's draw, whenever that is above the bar.

If no arm clears the bar, all are drawn below it. The bar is set anew for each period of some pulls,
at the lowest winning draw of the period before.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Ints
from twotarget.bandit.rules.player import NEW, Choice, Counts, Now
from twotarget.compiled import inlined, with_methods
from twotarget.compiled.records import records

SHORTEST_PERIOD = 16
"""A period starts by fitting every envelope, so it is longer by one pull for each arm."""

MOST_MASS = 0.6
"""Above this, an envelope would save too little, and the arm gets a plain draw at every pull."""

EDGE = 1e-12
"""The bar stays this far from 0 and from 1, so that its logarithms are finite."""


@dataclass
class Posterior:
    """An arm's Beta(a, b), and its envelope."""

    a: float
    b: float
    log_beta: float
    """ln B(a, b)."""

    fitted: bool
    """Whether the envelope is for this posterior, and this period's bar."""

    slope: float
    growth: float
    """The envelope grows as e^(slope·u), and from the bar to 1 by this share of itself."""

    hazard: float
    """−ln(1 − the envelope's mass), or infinity for an arm that gets plain draws."""


@dataclass
class Period:
    bar: float = 0
    log_bar: float = 0
    log_rest: float = 0
    """ln(1 − bar)."""

    start: int = 0
    end: int = 0
    next_bar: float = 0


@with_methods
class Calendar(NamedTuple):
    """Lists of arms, each a ring of links through its own head. The heads follow the arms."""

    after: Ints
    before: Ints
    arms: int

    def empty(self, lists: int) -> None:
        for link in range(self.arms + lists):
            self.after[link] = self.before[link] = link

    def has_arms(self, number: int) -> bool:
        return self.first(number) < self.arms

    def first(self, number: int) -> int:
        return self.after[self.arms + number]

    def remove(self, arm: int) -> None:
        self.after[self.before[arm]] = self.after[arm]
        self.before[self.after[arm]] = self.before[arm]
        self.after[arm] = self.before[arm] = arm

    def move(self, arm: int, number: int) -> None:
        self.remove(arm)
        head = self.arms + number
        self.after[arm], self.before[arm] = self.after[head], head
        self.before[self.after[head]] = arm
        self.after[head] = arm


UNDATED = 0
"""The list of arms whose next candidacy is yet to be drawn. List i is for the period's pull i."""


@with_methods
class Thinning(NamedTuple):
    a: float
    b: float
    posteriors: Sequence[Posterior]
    calendar: Calendar
    period: Period

    @classmethod
    def of(cls, a: float, b: float, arms: int) -> Thinning:
        after, before = np.zeros((2, 2 * arms + SHORTEST_PERIOD + 1), np.int64)
        return cls(a, b, records(Posterior, arms), Calendar(after, before, arms), Period())

    def start(self, counts: Counts, now: Now) -> None:
        arms, log_beta = len(self.posteriors), _log_beta(self.a, self.b)
        self.calendar.empty(1)
        for arm in range(arms):
            posterior = self.posteriors[arm]
            posterior.a, posterior.b, posterior.log_beta = self.a, self.b, log_beta
            if arm < now.tried:
                _update(posterior, self.a + counts.successes[arm], self.b + counts.failures[arm])
        # About six arms' flat priors reach above this first bar.
        self.period.end, self.period.next_bar = now.time, arms / (arms + 6)

    def choose(self, counts: Counts, now: Now, rng: Generator) -> Choice:
        period, calendar = self.period, self.calendar
        if now.time >= period.end:
            self.begin_period(now.time)
        today, last_day = now.time - period.start + 1, period.end - period.start
        while calendar.has_arms(UNDATED):
            arm = calendar.first(UNDATED)
            wait = _wait(rng, self.posteriors[arm], period)
            if wait < last_day - today + 1:
                calendar.move(arm, today + int(wait))
            else:
                calendar.remove(arm)

        winner, best = -1, period.bar
        while calendar.has_arms(today):
            arm = calendar.first(today)
            calendar.move(arm, UNDATED)
            draw = _propose(rng, self.posteriors[arm], period.bar)
            if draw > best or (draw == best and arm < winner):  # Draws can round to 1, and tie.
                winner, best = arm, draw
        if winner < 0:
            winner, best = _best_below(rng, self.posteriors, period.bar)
            period.end = now.time
        period.next_bar = min(period.next_bar, best)
        return Choice(winner if winner < now.tried else NEW, None)  # Untried arms are all alike.

    def learn(self, counts: Counts, now: Now, arm: int) -> None:
        a, b = self.a + counts.successes[arm], self.b + counts.failures[arm]
        if a != self.posteriors[arm].a or b != self.posteriors[arm].b:
            _update(self.posteriors[arm], a, b)
            self.calendar.move(arm, UNDATED)

    def begin_period(self, time: int) -> None:
        period, arms = self.period, len(self.posteriors)
        period.bar, period.next_bar = max(period.next_bar, EDGE), 1 - EDGE
        period.log_bar, period.log_rest = math.log(period.bar), math.log1p(-period.bar)
        period.start, period.end = time, time + SHORTEST_PERIOD + min(arms, time)
        self.calendar.empty(period.end - period.start + 1)
        for arm in range(arms):
            self.posteriors[arm].fitted = False
            self.calendar.move(arm, UNDATED)


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@inlined
def _update(posterior: Posterior, a: float, b: float) -> None:
    total = posterior.a + posterior.b
    if a + b < total + 1.5 and (a > posterior.a or b > posterior.b):  # One result: a quicker way.
        posterior.log_beta += math.log((posterior.a if a > posterior.a else posterior.b) / total)
    else:
        posterior.log_beta = _log_beta(a, b)
    posterior.a, posterior.b, posterior.fitted = a, b, False


@inlined
def _wait(rng: Generator, posterior: Posterior, period: Period) -> float:
    """Its whole part is how many pulls pass before the arm is next a candidate."""
    if not posterior.fitted:
        _fit_envelope(posterior, period)
    return 0.0 if posterior.hazard == np.inf else rng.standard_exponential() / posterior.hazard


@inlined
def _fit_envelope(posterior: Posterior, period: Period) -> None:
    """The tangent at the bar to the logarithm of u^(a−1)·(1 − u)^(b−1)."""
    a, b, bar = posterior.a - 1, posterior.b - 1, period.bar
    # A negative power of u only falls, so leaving it out of the slope keeps the bound.
    slope = max(a, 0) / bar - b / (1 - bar)
    posterior.slope = slope if abs(slope) > 1e-9 else 1e-9  # It is divided by.
    posterior.growth = math.expm1(posterior.slope * (1 - bar))
    density = math.exp(a * period.log_bar + b * period.log_rest - posterior.log_beta)
    mass = density * posterior.growth / posterior.slope
    posterior.hazard = -math.log1p(-mass) if mass < MOST_MASS and b >= 0 else np.inf
    posterior.fitted = True


@inlined
def _propose(rng: Generator, posterior: Posterior, bar: float) -> float:
    """A candidate's draw if that is above the bar, and otherwise anything below it."""
    if posterior.hazard == np.inf:
        return _draw(rng, posterior)
    log_envelope = math.log1p(rng.random() * posterior.growth)
    excess = log_envelope / posterior.slope
    log_density = (posterior.a - 1) * math.log1p(excess / bar)
    log_density += (posterior.b - 1) * math.log1p(-excess / (1 - bar))
    return bar + excess if -rng.standard_exponential() < log_density - log_envelope else 0.0


def _best_below(rng: Generator, posteriors: Sequence[Posterior], bar: float) -> tuple[int, float]:
    """The winner and its draw, given that every arm's draw is below the bar."""
    winner, best = 0, -1.0
    for arm in range(len(posteriors)):
        draw = np.inf
        while draw > bar:
            draw = _draw(rng, posteriors[arm])
        if draw > best:
            winner, best = arm, draw
    return winner, best


def _draw(rng: Generator, posterior: Posterior) -> float:
    x, y = rng.standard_gamma(posterior.a), rng.standard_gamma(posterior.b)
    if x + y:
        return x / (x + y)
    # Both were too small for a float, where their logarithms are exponential.
    return 1.0 if rng.random() * (posterior.a + posterior.b) < posterior.a else 0.0
