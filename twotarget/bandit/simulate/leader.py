"""Always the arm of highest mean: `greedy`, and every rule once the arms have run out."""

import heapq

from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.pools import mean
from twotarget.bandit.simulate.strides import Clock, Log, jump, mean_wait, room, spend
from twotarget.compiled import compiled

STEP_SECONDS = 4e-8


def steps(arms: int, horizon: int) -> float:
    """About how often the lead is looked at."""
    return min(30 + 4 * arms + horizon**0.4, 1.0 * horizon)


def follow(
    rng: Generator,
    pool: Floats,
    floor: float,
    records: Ints,
    prior: tuple[float, float],
    batch: int,
    clock: Clock,
    log: Log,
    end: int,
) -> None:
    """Play out the run from the start of a batch. `records` are the arms' successes and pulls."""
    wins, pulls = records[0], records[1]
    rivals = [(-mean(wins[arm], pulls[arm], 0, prior)[0], arm) for arm in range(len(pool))]
    rivals.append((-1e-200, len(pool)))
    heapq.heapify(rivals)
    arm = heapq.heappop(rivals)[1]
    while clock[3] < len(log[1]):
        # The leader is ahead until it has had this many failures, even if nothing succeeds.
        lead = (prior[0] + wins[arm]) / -rivals[0][0] - (prior[0] + prior[1] + pulls[arm])
        patience, wait = max(int(min(lead, NEVER)), 1), mean_wait(pool[arm])
        while clock[3] < len(log[1]) and (patience > 0 or clock[0] % batch):
            most = room(clock[0], end)
            if patience > 0:
                played = jump(rng, pool[arm], wait, patience, most)
            else:
                played = jump(rng, pool[arm], wait, NEVER, min(most, -clock[0] % batch))
            clock = spend(clock, log, played, pool[arm] - floor, len(pool))
            wins[arm] += played[0] - played[1]
            pulls[arm] += played[0]
            patience -= played[1]
        arm = heapq.heappushpop(rivals, (-mean(wins[arm], pulls[arm], 0, prior)[0], arm))[1]


take_over = compiled(follow)
