"""Thompson sampling that draws only for the arms that could win.

Take a bar that the winning draw nearly always clears. Beta densities are log-concave, so above the
bar each lies under its tangent exponential. An arm is woken with that envelope's mass as its
chance, proposes a point under the envelope, and keeps it with the ratio of density to envelope.
That gives exactly its draw if above the bar. If no arm clears the bar, all are drawn below it.
"""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.simulate.ledger import KNOWN, PULLS, WINS, reveal, write
from twotarget.compiled import inlined

A, B, LOG_BETA, SLOPE, SPAN, HAZARD = range(6)
"""An arm's posterior Beta(A, B), and its envelope."""


@inlined
def _draw(rng: Generator, arms: Floats, arm: int) -> float:
    wins, losses = rng.standard_gamma(arms[arm, A]), rng.standard_gamma(arms[arm, B])
    return wins / (wins + losses) if wins + losses else _draw_tiny(rng, arms[arm, A], arms[arm, B])


def _draw_tiny(rng: Generator, a: float, b: float) -> float:
    """Both gamma draws were too small for a float, where their logarithms are exponential."""
    return 1.0 if rng.random() * (a + b) < a else 0.0


@inlined
def _envelop(arms: Floats, arm: int, bar: float, log_bar: float, log_rest: float) -> None:
    """Fit the envelope. An arm with much of a chance gets an infinite hazard, and a plain draw."""
    a, b = arms[arm, A] - 1, arms[arm, B] - 1
    # A negative power of u only falls, so leaving it out of the slope keeps the bound.
    slope = max(a, 0) / bar - b / (1 - bar)
    if abs(slope) < 1e-9:
        slope = 1e-9
    span = math.expm1(slope * (1 - bar))
    mass = math.exp(a * log_bar + b * log_rest - arms[arm, LOG_BETA]) * span / slope
    arms[arm, SLOPE], arms[arm, SPAN] = slope, span
    arms[arm, HAZARD] = -math.log1p(-mass) if mass < 0.6 and b >= 0 else np.inf


@inlined
def _propose(rng: Generator, arms: Floats, arm: int, bar: float) -> float:
    """A woken arm's draw if that is above the bar, and otherwise anything below it."""
    if arms[arm, HAZARD] == np.inf:
        return _draw(rng, arms, arm)
    rise = math.log1p(rng.random() * arms[arm, SPAN])
    excess = rise / arms[arm, SLOPE]
    log_ratio = (arms[arm, A] - 1) * math.log1p(excess / bar) - rise
    log_ratio += (arms[arm, B] - 1) * math.log1p(-excess / (1 - bar))
    return bar + excess if -rng.standard_exponential() < log_ratio else 0.0


@inlined
def _set_alarm(
    rng: Generator, arms: Floats, arm: int, calendar: Ints, after: Ints, now: int, until: int
) -> None:
    """Put the arm on the list of those woken at some pull from `now` on, if before `until`."""
    hazard = arms[arm, HAZARD]
    wait = 0.0 if hazard == np.inf else rng.standard_exponential() / hazard
    if wait < min(until, len(calendar)) - now:
        when = now + int(wait)
        after[arm], calendar[when] = calendar[when], arm


@inlined
def _learn(arms: Floats, ledger: Floats, arm: int, prior: tuple[float, float]) -> None:
    """Bring the arm's posterior up to date with its waiting results."""
    a, b = prior[0] + ledger[WINS, arm], prior[1] + (ledger[PULLS, arm] - ledger[WINS, arm])
    if ledger[PULLS, arm] == ledger[KNOWN, arm] + 1:
        grown = arms[arm, A] if a > arms[arm, A] else arms[arm, B]
        arms[arm, LOG_BETA] += math.log(grown / (arms[arm, A] + arms[arm, B]))
    else:
        arms[arm, LOG_BETA] = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    arms[arm, A], arms[arm, B] = a, b
    reveal(ledger, arm)


def play(
    rng: Generator,
    pool: Floats,
    times: Ints,
    totals: Floats,
    prior: tuple[float, float],
    batch: int,
) -> None:
    """One run. An arm that awaits results sets no alarm past the batch, as its law will change."""
    size = len(pool)
    arms, ledger = np.zeros((size, 6)), np.zeros((4, size))
    after, woken = np.empty(size, np.int64), np.empty(size, np.int64)
    waiting = np.empty(size, np.int64)
    _learn(arms, ledger, 0, prior)
    for arm in range(1, size):
        for column in (A, B, LOG_BETA):
            arms[arm, column] = arms[0, column]
    t, written, late, left, bar = 0, 0, 0, batch, 1 - 1 / (1 + size / 6)
    while True:
        # A stretch ends early when the bar proves too high. Its lowest winner is the next bar.
        calendar = np.full(16 + min(size, t), -1)
        log_bar, log_rest, lowest = math.log(bar), math.log1p(-bar), 1 - 1e-12
        for arm in range(size):
            _envelop(arms, arm, bar, log_bar, log_rest)
            settled = ledger[KNOWN, arm] == ledger[PULLS, arm]
            _set_alarm(rng, arms, arm, calendar, after, 0, len(calendar) if settled else left)
        for now in range(len(calendar)):
            best, winner, count, arm = bar, -1, 0, calendar[now]
            while arm >= 0:
                draw = _propose(rng, arms, arm, bar)
                if draw > best or (draw == best > bar and arm < winner):
                    best, winner = draw, arm
                woken[count], count, arm = arm, count + 1, after[arm]
            missed = winner < 0
            if missed:
                best = -1.0
                for arm in range(size):
                    draw = _draw(rng, arms, arm)
                    while draw > bar:
                        draw = _draw(rng, arms, arm)
                    if draw > best:
                        best, winner = draw, arm

            if ledger[KNOWN, winner] == ledger[PULLS, winner]:
                waiting[late], late = winner, late + 1
            ledger[WINS, winner] += rng.random() >= pool[winner]
            ledger[PULLS, winner] += 1
            t, left, lowest = t + 1, left - 1, min(lowest, best)
            if t == times[written]:
                write(totals[written], pool, ledger)
                written += 1
                if written == len(totals):
                    return
            for i in range(count):
                settled = ledger[KNOWN, woken[i]] == ledger[PULLS, woken[i]]
                if settled or left:
                    until = len(calendar) if settled else now + 1 + left
                    _set_alarm(rng, arms, woken[i], calendar, after, now + 1, until)
            if not left:
                for i in range(late):
                    _learn(arms, ledger, waiting[i], prior)
                    if not missed:
                        _envelop(arms, waiting[i], bar, log_bar, log_rest)
                        _set_alarm(rng, arms, waiting[i], calendar, after, now + 1, len(calendar))
                late, left = 0, batch
            if missed:
                break
        bar = max(lowest, 1e-12)
