"""Plain implementations, straight from each policy's rule.

The benchmarks time twotarget against them, and the tests check its shortcuts against them.
"""

import math

import numba
import numpy as np


@numba.njit(cache=True)
def two_target(rng, b, horizon, l1, l2, m, runs):
    """Algorithm 1 on Beta(1, b), compiled, one pull at a time. Gives each run's failures."""
    totals = np.zeros(runs)
    for run in range(runs):
        theta, successes, failures, total = 1 - rng.random() ** (1 / b), 0, 0, 0
        for _ in range(horizon):
            if rng.random() < theta:
                successes += 1
                continue
            failures += 1
            total += 1
            if (failures == 1 and successes < l1) or (failures == m and successes < l2):
                theta, successes, failures = 1 - rng.random() ** (1 / b), 0, 0
        totals[run] = total
    return totals


@numba.njit(cache=True)
def anytime(rng, horizon, m, runs):
    """Algorithm 2 on uniform, compiled, one pull at a time. It takes no roots."""
    totals = np.zeros(runs)
    for run in range(runs):
        theta, successes, failures, total, first, second = rng.random(), 0, 0, 0, 0, 0
        for t in range(1, horizon + 1):
            failed = rng.random() >= theta
            successes += not failed
            failures += failed
            total += failed
            if failed and failures == 1:
                first = (successes + 1) ** 3
                drop = first <= t
            elif failed and failures == m:
                second = (successes + 1) ** 2
                drop = second <= m * m * t
            else:
                drop = failures >= m and (first <= t or second <= m * m * t)
            if drop:
                theta, successes, failures = rng.random(), 0, 0
        totals[run] = total
    return totals


def greedy(wins, pulls, t):
    return np.where(wins > 0, (wins / pulls).round(12), -pulls)  # Rounding must not break a tie.


def ucb(wins, pulls, t):
    return wins / pulls + np.sqrt(2 * math.log(t) / pulls)


def ucb_f(wins, pulls, t):
    x, level = wins / pulls, 2 * math.log(10 * math.log(t))
    return x + np.sqrt(2 * x * (1 - x) * level / pulls) + 3 * level / pulls


def kl_ucb(wins, pulls, t):
    from scipy.special import rel_entr

    x = wins / pulls
    low, high = x, np.ones_like(x)
    for _ in range(45):
        u = (low + high) / 2
        inside = pulls * (rel_entr(x, u) + rel_entr(1 - x, 1 - u)) <= math.log(t)
        low, high = np.where(inside, u, low), np.where(inside, high, u)
    return low


def pool(index, rng, chances, horizon, arrivals=None, batch=1):
    """numpy, batched over runs: `chances` holds each run's arms' chances of failure."""
    runs, arms = chances.shape
    wins, pulls, known_wins, known = np.zeros((4, runs, arms))
    due = np.arange(1, arms + 1) if arrivals is None else arrivals
    rows, present = np.arange(runs), np.searchsorted(due, np.arange(horizon + 1), "right")
    for t, count in enumerate(present[1:], 1):
        if not known[0, count - 1]:  # Arms with no result are the same in every run.
            chosen = np.where(known[0, :count], np.inf, pulls[0, :count]).argmin()
        else:
            w, s = wins[:, :count], pulls[:, :count]
            shown = known_wins[:, :count] * s / known[:, :count] if batch > 1 else w
            chosen = index(shown, s, t).argmax(axis=1)
        wins[rows, chosen] += rng.random(runs) >= chances[rows, chosen]
        pulls[rows, chosen] += 1
        if t % batch == 0:
            known_wins, known = (wins.copy(), pulls.copy()) if batch > 1 else (wins, pulls)
    return horizon - wins.sum(axis=1)


def thompson(rng, chances, horizon, batch=1, prior=(1, 1)):
    """numpy, batched over runs, and over the pulls of a batch."""
    runs, arms = chances.shape
    (wins, losses), rows = np.zeros((2, runs, arms)), np.arange(runs)[:, None]
    for start in range(0, horizon, batch):
        shape = runs, min(batch, horizon - start), arms
        chosen = rng.beta(prior[0] + wins[:, None], prior[1] + losses[:, None], shape).argmax(
            axis=2
        )
        failed = rng.random(shape[:2]) < chances[rows, chosen]
        np.add.at(losses, (rows, chosen), failed)
        np.add.at(wins, (rows, chosen), ~failed)
    return losses.sum(axis=1)


def _choose(rng, chances):
    return (rng.random((len(chances), 1)) >= chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def neighbourhood_watch(rng, watch, probabilities, horizon, runs):
    """numpy, batched over runs. Gives how often each run played each kept action."""
    pareto, kept, rows = watch.pareto, len(watch.actions), np.arange(runs)
    j, a = watch.edges.T
    scores = np.tile(np.where(np.eye(pareto), 0, np.inf), (runs, 1, 1))
    scores[:, j, a] = 0
    outcomes, counts = np.tile(probabilities, (runs, 1)), np.zeros((runs, kept))
    for _ in range(horizon):
        exponents = watch.rate * (scores.min(axis=2, keepdims=True) - scores)
        moves = np.exp(np.maximum(exponents, -100)) * np.isfinite(scores)
        moves /= moves.sum(axis=2, keepdims=True)
        for last in range(pareto - 1, 0, -1):
            moves[:, :last, last] /= moves[:, last, :last].sum(axis=1, keepdims=True)
            moves[:, :last, :last] += moves[:, :last, last, None] * moves[:, last, None, :last]
        p = np.ones((runs, pareto))
        for i in range(1, pareto):
            p[:, i] = (p[:, :i] * moves[:, :i, i]).sum(axis=1)
        p /= p.sum(axis=1, keepdims=True)
        q = np.zeros((runs, kept))
        q[:, :pareto] = p
        for e, ((x, y), alpha) in enumerate(zip(watch.parents, watch.alphas, strict=True)):
            shares = [p[:, end] / weight for end, weight in ((x, alpha), (y, 1 - alpha)) if weight]
            q[:, pareto + e] = moved = np.min(shares, axis=0) / (2 * kept)
            q[:, x] -= alpha * moved
            q[:, y] -= (1 - alpha) * moved
        chances = (1 - watch.gamma) * q + watch.gamma / kept
        action, outcome = _choose(rng, chances), _choose(rng, outcomes)
        counts[rows, action] += 1
        estimate = p[:, j] * watch.estimators[:, action, outcome].T / chances[rows, action, None]
        scores[:, j, a] += estimate - watch.rate * p[:, j] ** 2 * ((1 / chances) @ watch.between.T)
    return counts


def exponential_weights(rng, weights, probabilities, horizon, runs):
    """numpy, batched over runs. Gives how often each run played each action."""
    pareto, actions, rows = len(weights.estimators), len(weights.actions), np.arange(runs)
    scores, chances = np.zeros((runs, pareto)), np.full((runs, actions), weights.gamma / actions)
    outcomes, counts = np.tile(probabilities, (runs, 1)), np.zeros((runs, actions))
    for _ in range(horizon):
        q = np.exp(weights.rate * (scores.min(axis=1, keepdims=True) - scores))
        q /= q.sum(axis=1, keepdims=True)
        chances[:, :pareto] = (1 - weights.gamma) * q + weights.gamma / actions
        action, outcome = _choose(rng, chances), _choose(rng, outcomes)
        counts[rows, action] += 1
        scores += weights.estimators[:, action, outcome].T / chances[rows, action, None]
    return counts
