"""Index policies, at a cost per pull that grows with the logarithm of the pool.

Between its pulls an arm's index rises, concavely, with a level that all arms share. So an index
once computed is a lower bound from then on, and its tangent is an upper bound. A knock-out
tournament keeps each duel's winner with the level up to which those bounds prove it, and replays
only the duels whose proof has run out. It picks exactly the arm that a full scan would.
"""

import math

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.compiled import compiled, inlined

RULES = ("ucb", "kl-ucb", "ucb-f")
UCB, KL_UCB, UCB_F = range(3)
WINS, PULLS, INDEX, SLOPE, LEVEL = range(5)


@inlined
def _level(rule: int, t: int) -> float:
    if rule == UCB:
        return math.sqrt(2 * math.log(t))
    return math.log(t) if rule == KL_UCB else 2 * math.log(10 * math.log(max(t, 2)))


@compiled
def _index(rule: int, wins: float, pulls: float, level: float) -> tuple[float, float]:
    """An arm's index and its slope in the level. kl-ucb's is less 1, which keeps its digits."""
    x, y = wins / pulls, (pulls - wins) / pulls
    if rule == UCB:
        slope = 1 / math.sqrt(pulls)
        return x + level * slope, slope
    if rule == UCB_F:
        spread = math.sqrt(2 * x * y * level / pulls)
        return x + spread + 3 * level / pulls, spread / (2 * level) + 3 / pulls
    if y == 0:
        return 0.0, 0.0
    # Solve kl(x, 1 − v) = level/pulls by Newton's method in z = ln(v/y), where it is convex.
    budget = max(level, 1e-12) / pulls
    z = -math.sqrt(2 * budget * x / y) - budget / y
    v = y * math.exp(z)
    step = 1.0
    while x and abs(step) > 1e-7 * abs(z):
        step = (-y * z - x * math.log1p((y - v) / x) - budget) * (1 - v) / (y - v)
        z += step
        v = y * math.exp(z)
    return -v, v * (1 - v) / (pulls * (y - v))


@inlined
def _refresh(rule: int, arms: Floats, arm: int, level: float) -> None:
    if arms[arm, LEVEL] != level:
        arms[arm, INDEX], arms[arm, SLOPE] = _index(rule, arms[arm, WINS], arms[arm, PULLS], level)
        arms[arm, LEVEL] = level


@inlined
def _duel(arms: Floats, first: int, second: int) -> tuple[int, float]:
    """The winner as last computed, and the level up to which that is proved."""
    if arms[first, WINS] == arms[second, WINS] and arms[first, PULLS] == arms[second, PULLS]:
        return first, np.inf
    winner = second if arms[second, INDEX] > arms[first, INDEX] else first
    loser = first + second - winner
    if arms[loser, SLOPE] == 0:
        return winner, np.inf
    lead = arms[winner, INDEX] - arms[loser, INDEX]
    return winner, arms[loser, LEVEL] + lead / arms[loser, SLOPE]


@inlined
def _replay(
    rule: int, arms: Floats, winners: Ints, proved: Floats, node: int, level: float
) -> None:
    """Replay the duels from `node` to the final. `proved` holds the least level in each subtree."""
    while node:
        first, second = winners[2 * node], winners[2 * node + 1]
        winner, until = _duel(arms, first, second)
        if until < level:
            _refresh(rule, arms, first, level)
            _refresh(rule, arms, second, level)
            winner, until = _duel(arms, first, second)
        winners[node], proved[node] = winner, min(until, proved[2 * node], proved[2 * node + 1])
        node //= 2


@compiled
def play(rng: Generator, pool: Floats, arrivals: Ints, horizon: int, rule: int) -> int:
    """One run's failures. Each arm is first pulled at its arrival time."""
    leaves = 1
    while leaves < len(pool):
        leaves *= 2
    arms = np.zeros((leaves, 5))
    arms[:, INDEX] = -2  # Below every true index.
    winners, proved = np.arange(-leaves, leaves), np.full(2 * leaves, np.inf)
    for node in range(leaves - 1, 0, -1):
        winners[node] = winners[2 * node]
    arrived = failures = 0
    for t in range(1, horizon + 1):
        level = _level(rule, t)
        if arrived < len(pool) and arrivals[arrived] == t:
            arm = arrived
            arrived += 1
        else:
            while proved[1] < level:
                node = 1
                while min(proved[2 * node], proved[2 * node + 1]) < level:
                    node = 2 * node + (proved[2 * node] >= level)
                _replay(rule, arms, winners, proved, node, level)
            arm = winners[1]
        failed = rng.random() < pool[arm]
        failures += failed
        arms[arm, WINS] += not failed
        arms[arm, PULLS] += 1
        arms[arm, LEVEL] = -np.inf
        # A success only raises a kl-ucb index, so every duel that the arm has won still stands.
        if failed or rule != KL_UCB or arms[arm, PULLS] == 1:
            _refresh(rule, arms, arm, level)
            _replay(rule, arms, winners, proved, (leaves + arm) // 2, level)
    return failures
