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
from twotarget.compiled import compiled, inlined

WINS, LOSSES, LOG_BETA, SLOPE, SPAN, HAZARD = range(6)


@inlined
def _draw(rng: Generator, arms: Floats, arm: int) -> float:
    wins = rng.standard_gamma(arms[arm, WINS] + 1)
    return wins / (wins + rng.standard_gamma(arms[arm, LOSSES] + 1))


@inlined
def _envelop(arms: Floats, arm: int, bar: float, log_bar: float, log_rest: float) -> None:
    """Fit the envelope. An arm with much of a chance gets an infinite hazard, and a plain draw."""
    wins, losses = arms[arm, WINS], arms[arm, LOSSES]
    slope = wins / bar - losses / (1 - bar)
    if abs(slope) < 1e-9:
        slope = 1e-9
    span = math.expm1(slope * (1 - bar))
    mass = math.exp(wins * log_bar + losses * log_rest - arms[arm, LOG_BETA]) * span / slope
    arms[arm, SLOPE], arms[arm, SPAN] = slope, span
    arms[arm, HAZARD] = -math.log1p(-mass) if mass < 0.6 else np.inf


@inlined
def _propose(rng: Generator, arms: Floats, arm: int, bar: float) -> float:
    """A woken arm's draw if that is above the bar, and otherwise anything below it."""
    if arms[arm, HAZARD] == np.inf:
        return _draw(rng, arms, arm)
    rise = math.log1p(rng.random() * arms[arm, SPAN])
    excess = rise / arms[arm, SLOPE]
    log_ratio = arms[arm, WINS] * math.log1p(excess / bar) - rise
    log_ratio += arms[arm, LOSSES] * math.log1p(-excess / (1 - bar))
    return bar + excess if -rng.standard_exponential() < log_ratio else 0.0


@inlined
def _set_alarm(
    rng: Generator, arms: Floats, arm: int, calendar: Ints, after: Ints, now: int
) -> None:
    """Put the arm on the list of those woken at some pull from `now` on, if within the stretch."""
    hazard = arms[arm, HAZARD]
    wait = 0.0 if hazard == np.inf else rng.standard_exponential() / hazard
    if wait < len(calendar) - now:
        when = now + int(wait)
        after[arm], calendar[when] = calendar[when], arm


@compiled
def play(rng: Generator, pool: Floats, horizon: int) -> tuple[int, int]:
    """One run's failures and arms tried."""
    arms, after = np.zeros((len(pool), 6)), np.empty(len(pool), np.int64)
    woken = np.empty(len(pool), np.int64)
    t, bar = 0, 1 - 1 / (1 + len(pool) / 6)
    while t < horizon:
        # A stretch ends early when the bar proves too high. Its lowest winner is the next bar.
        calendar = np.full(min(16 + len(pool), 16 + t, horizon - t), -1)
        log_bar, log_rest, lowest = math.log(bar), math.log1p(-bar), 1 - 1e-12
        for arm in range(len(pool)):
            _envelop(arms, arm, bar, log_bar, log_rest)
            _set_alarm(rng, arms, arm, calendar, after, 0)
        for now in range(len(calendar)):
            best, winner, count, arm = bar, -1, 0, calendar[now]
            while arm >= 0:
                draw = _propose(rng, arms, arm, bar)
                if draw > best:
                    best, winner = draw, arm
                woken[count], count, arm = arm, count + 1, after[arm]
            missed = winner < 0
            if missed:
                best = -1.0
                for arm in range(len(pool)):
                    draw = _draw(rng, arms, arm)
                    while draw > bar:
                        draw = _draw(rng, arms, arm)
                    if draw > best:
                        best, winner = draw, arm
            outcome = LOSSES if rng.random() < pool[winner] else WINS
            arms[winner, outcome] += 1
            pulls = arms[winner, WINS] + arms[winner, LOSSES]
            arms[winner, LOG_BETA] += math.log(arms[winner, outcome] / (pulls + 1))
            t, lowest = t + 1, min(lowest, best)
            if missed:
                break
            _envelop(arms, winner, bar, log_bar, log_rest)
            for i in range(count):
                _set_alarm(rng, arms, woken[i], calendar, after, now + 1)
        bar = max(lowest, 1e-12)
    return int(arms[:, LOSSES].sum()), int((arms[:, WINS] + arms[:, LOSSES] > 0).sum())
