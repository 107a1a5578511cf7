"""Exact regret at long horizons, at a cost that does not depend on the horizon.

An attempt is an arm's pulls until it is dropped or has passed the last deadline L. Attempts are
independent, and the search ends with the first that keeps its arm. If the search is over by pull n,

    regret = ρ/p + (n − τ/p)·r

where p is the chance of keeping, ρ and τ are an attempt's expected regret and pulls, and r is a
kept arm's expected gap. The error is at most e^(−κ(n − L))/κ, with κ = ln(1 + pL/τ)/L.
"""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import betainc, betaincc

from twotarget.arrays import Floats
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.nodes import Nodes
from twotarget.bandit.rules.schedule import Schedule

MAX_FAILURES = 1000
MAX_TESTS = 256
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Attempt:
    """Expectations over one attempt."""

    length: int
    kept: float
    pulls: float
    regret: float
    kept_gap: float
    """E[θ* − θ; kept], which is p·r."""

    def settled(self, horizon: int) -> tuple[float, float] | None:
        """The regret and arms tried, or None if the search may well outlast the horizon."""
        if self.kept < 1e-200:
            return None
        search = self.pulls / self.kept
        regret = (self.regret + (horizon - search) * self.kept_gap) / self.kept
        if self.length:
            kappa = math.log1p(self.length / search) / self.length
            error = math.exp(-kappa * (horizon - self.length)) / kappa
            if error > TOLERANCE * max(regret, 1e-9):
                return None
        return regret, 1 / self.kept


def affordable(schedule: Schedule) -> bool:
    """Whether `attempt` takes no more than a few seconds."""
    last = int(schedule.failures.max(initial=0))
    return last <= MAX_FAILURES and int(schedule.failures[:-1].sum()) * last <= MAX_TESTS**3 // 2


def attempt(schedule: Schedule, reservoir: Reservoir) -> Attempt:
    """Follow each θ's failure count, which moves binomially from one deadline to the next."""
    length = int(schedule.deadlines.max(initial=0))
    nodes = reservoir.nodes(length, int(schedule.failures.max(initial=0)))
    parts = [_follow(schedule, nodes, slice(i, i + 2048)) for i in range(0, len(nodes), 2048)]
    kept, pulls = np.concatenate(parts, axis=1)
    means = map(nodes.mean, (kept, pulls, pulls * nodes.gap, kept * nodes.gap))
    return Attempt(length, *means)


def _follow(schedule: Schedule, nodes: Nodes, part: slice) -> Floats:
    """The chance of being kept, and the expected pulls, at each of these nodes."""
    log_failure, log_success = nodes.log_failure[part], nodes.log_success[part]
    alive = np.ones((1, len(log_failure)))  # By failures so far, and by node.
    failures = np.zeros(len(log_failure))
    stretches = np.diff(schedule.deadlines, prepend=0)
    for fatal, stretch in zip(schedule.failures.tolist(), stretches.tolist(), strict=True):
        if len(alive) == 1 and (fatal == 1 or fatal == schedule.failures[-1] > 32):
            # All the arms enter alike, and it does not matter how they leave.
            passes, spent = _from_no_failures(stretch, log_failure, log_success, fatal)
            failures, alive = failures + alive[0] * spent, alive * passes
            continue
        chance, more_than = _binomial(stretch, log_failure, log_success, fatal)
        # With f failures behind it, an arm has min(X, fatal − f) of this stretch's X.
        failures += (alive * np.cumsum(more_than, axis=0)[::-1][: len(alive)]).sum(axis=0)
        shorter, longer = sorted((alive, chance[: stretch + 1]), key=len)
        alive = np.zeros_like(chance)
        for shift, row in enumerate(shorter):
            alive[shift : shift + len(longer)] += row * longer[: fatal - shift]
    # Wald's identity: given θ, failures = (1 − θ)·pulls in expectation.
    return np.stack([alive.sum(axis=0), failures / np.exp(log_failure)])


def _from_no_failures(
    pulls: int, log_failure: Floats, log_success: Floats, fatal: int
) -> tuple[Floats, Floats]:
    """P(X < fatal) and E[min(X, fatal)], at a cost that does not depend on `fatal`."""
    if fatal == 1:
        return np.exp(pulls * log_success), -np.expm1(pulls * log_success)
    q = np.exp(log_failure)
    if pulls < fatal:
        return np.ones_like(q), pulls * q
    rest = float(pulls - fatal + 1)
    # E[X; X < r] = pulls·q·P(Y < r − 1), where Y has one pull fewer than X.
    below = pulls * q * betaincc(fatal - 1, rest, q)
    return betaincc(fatal, rest, q), below + fatal * betainc(fatal, rest, q)


def _binomial(
    pulls: int, log_failure: Floats, log_success: Floats, below: int
) -> tuple[Floats, Floats]:
    """P(X = k) and P(X > k) for k < `below`, each to full relative precision."""
    most = min(pulls, below + 9 * math.isqrt(below) + 30)
    k = np.arange(most + 1)
    log_ways = np.append(0, np.cumsum(np.log((pulls - k[:-1]) / k[1:])))
    chance = np.zeros((max(most, below) + 1, len(log_failure)))
    chance[: most + 1] = np.exp(
        log_ways[:, None] + k[:, None] * log_failure + (pulls - k)[:, None] * log_success
    )
    head = chance[:below].sum(axis=0)
    chance[below] = np.where(head < 0.5, 1 - head, chance[below:].sum(axis=0))
    return chance[:below], np.cumsum(chance[below:0:-1], axis=0)[::-1]
