"""Any walk in any world, compiled, from one look at its arm to the next."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.reservoirs.base import Urn
from twotarget.bandit.rules.effort import outlook
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.rising import REFRESHES
from twotarget.bandit.rules.schedule import Scheduled
from twotarget.bandit.rules.walk import NOTES, Walk
from twotarget.bandit.simulate import leader
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.leader import follow
from twotarget.bandit.simulate.streams import Streams, stream, streams
from twotarget.bandit.simulate.strides import begin, jump, mean_wait, new_arm, room, spend
from twotarget.compiled import compiled
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_HORIZON_BY_RUNS, past_limit, too_many_draws

STEP_SECONDS, ARM_SECONDS = 1e-7, 1e-8


class ByVisits(Engine[Walk]):
    def serves(self) -> bool:
        return isinstance(self.rule, Walk)

    def effort(self, horizon: int) -> Effort:
        rule, world = self.rule, self.world
        if isinstance(rule, Scheduled):
            ahead = outlook(rule.at(horizon), world.reservoir, horizon)
            share = min(ahead.arms, horizon / world.batch, world.supply or math.inf) / ahead.arms
            steps = share * sum(ahead.beyond(0)) + rule.one_run * REFRESHES * math.log2(horizon)
        else:
            steps = rule.steps(world.reservoir, horizon)
        steps = min(steps, horizon) + 3
        if world.supply:
            steps += leader.steps(world.supply, horizon // world.batch) / 3
        seconds = steps * STEP_SECONDS + (world.supply or 0) * ARM_SECONDS
        return Effort(steps, seconds)

    def obstacle(self, horizon: int) -> str | None:
        if self.world.supply:  # If no arm is any good, the lead changes at every pull.
            return past_limit(horizon, MAX_HORIZON_BY_PULLS, "with a finite supply, this policy")
        too_long = past_limit(horizon, MAX_HORIZON_BY_RUNS, "simulation")
        return too_long or too_many_draws(self.effort(horizon).draws, self.rule.max_steps)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        rule, world, last = self.rule, self.world, int(times[-2])
        steps = rule.watch, rule.rank, rule.recalls, rule.data(last)
        setting = world.reservoir.urn(), world.batch, self.prior, times

        def play(pools: Floats, floors: Floats) -> Floats:
            return _walk(*steps, streams(rng, len(pools)), pools, floors, *setting, self.end(times))

        return self.drawn(rng, size, 0, play)


@compiled
def _walk(
    watch: Callable[..., tuple[int, int]],
    rank: Callable[..., float],
    recalls: Callable[..., bool],
    data: Any,
    luck: Streams,
    pools: Floats,
    floors: Floats,
    urn: Urn,
    batch: int,
    prior: tuple[float, float],
    times: Ints,
    end: int,
) -> Floats:
    """Arms come from `pools` if the supply is finite, and otherwise from the urn."""
    supply, count = pools.shape[1], len(times) - 1
    totals = np.empty((len(pools), count, 3))
    for run in range(len(pools)):
        rng = stream(luck, run)
        (log, clock), tried = begin(rng, times, totals[run]), 0
        notes, records = np.zeros(NOTES), np.zeros((2, supply), np.int64)
        bench, best = [(np.inf, 0, 0.0, 0, 0)], np.inf  # A heap of the arms that were left.
        while clock[3] < count:
            if best < np.inf and recalls(data, notes, best, clock[0], tried, clock[1]):
                _, arm, chance, successes, failures = heapq.heappop(bench)
                best = bench[0][0]
            elif tried == supply > 0:
                follow(rng, pools[run], floors[run], records, prior, batch, clock, log, end)
                break
            else:
                arm, successes, failures, tried = tried, 0, 0, tried + 1
                chance = pools[run, arm] if supply else new_arm(rng, urn)

            wait = mean_wait(chance)
            patience, until = watch(data, notes, clock[0], successes, failures, False)
            staying = True
            while clock[3] < count and clock[0] < until:
                most = min(room(clock[0], end), until - clock[0])
                played = jump(rng, chance, wait, patience, most)
                clock = spend(clock, log, played, chance - floors[run], tried)
                successes, failures = successes + played[0] - played[1], failures + played[1]
                patience -= played[1]
                if staying and clock[3] < count and (patience == 0 or clock[0] == until):
                    patience, until = watch(
                        data, notes, clock[0], successes, failures, not patience
                    )
                    if not patience:  # It is played on, unwatched, to the end of the batch.
                        staying, patience = False, NEVER
                        until = clock[0] + (-clock[0] % batch if batch > 1 else 0)

            if supply:
                records[0, arm], records[1, arm] = successes, successes + failures
            place = rank(data, successes, failures, best)
            if place < np.inf:
                heapq.heappush(bench, (place, arm, chance, successes, failures))
                best = bench[0][0]
    return totals
