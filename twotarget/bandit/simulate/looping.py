"""The engine that hands a rule's player, and blocks of runs, to the compiled loop."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Floats, Ints
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.fallback import Supply, WithFallback
from twotarget.bandit.rules.leader import changes_of_lead
from twotarget.bandit.rules.player import Counts, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.simulate.engine import Effort, Engine, Played
from twotarget.bandit.simulate.loop import Block, Setting, play_block
from twotarget.bandit.simulate.run import Arms, Log, new_runs
from twotarget.bandit.simulate.streams import Streams, streams
from twotarget.compiled.records import packed
from twotarget.errors import RunError
from twotarget.limits import MAX_HORIZON_BY_PULLS, MAX_HORIZON_BY_RUNS, past_limit, too_many_draws

FIRST_ROOM = 64
"""The arms that a run of an endless supply has room for at first."""

ARM_SECONDS = 2e-8
"""To draw an arm beforehand and set it up (timed)."""


class InLoop(Engine[Rule]):
    def serves(self) -> bool:
        return True

    @property
    def reach(self) -> int | None:
        return (self.rule.arms or None) if isinstance(self.rule, Pool) else self.world.supply

    @property
    def falls_back(self) -> bool:
        """Whether the rule may ask for more arms than there are."""
        return bool(self.world.supply) and not isinstance(self.rule, Pool)

    @cached_property
    def rooms(self) -> dict[int, int]:
        """By horizon, the room for arms that runs have needed so far. No result depends on it."""
        return {}

    def effort(self, horizon: int) -> Effort:
        work, drawn = self.rule.work(self.world, horizon), self.world.supply or self.reach or 0
        steps = work.steps
        if self.falls_back:
            steps += changes_of_lead(drawn, horizon // self.world.batch) / 3
        return Effort(steps, 1e-9 * work.nanoseconds * steps + (10 + drawn) * ARM_SECONDS)

    def obstacle(self, horizon: int) -> str | None:
        if self.falls_back:  # If no arm is any good, the lead changes at every pull.
            return past_limit(horizon, MAX_HORIZON_BY_PULLS, "with a finite supply, this policy")
        if too_long := past_limit(horizon, MAX_HORIZON_BY_RUNS, "simulation"):
            return too_long
        work = self.rule.work(self.world, horizon)
        too_long = past_limit(horizon, work.max_horizon, "this policy's simulation here")
        return too_long or too_many_draws(work.steps, work.max_steps)

    def play(self, times: Ints, rng: Generator, size: int) -> Played:
        def play(chances: Floats, floors: Floats) -> Floats:
            drawn = np.ascontiguousarray(chances[:, : self.reach])
            log = Log(times, np.empty((len(drawn), len(times) - 1, 3)))
            self.play_drawn(drawn, floors, streams(rng, len(drawn)), log)
            return log.totals

        return self.drawn(rng, size, self.reach or 0, play)

    def play_drawn(self, drawn: Floats, floors: Floats, streams: Streams, log: Log) -> None:
        """Fill in the log. A run that needs more room for arms starts again, on the same stream."""
        horizon = int(log.horizons[-2])
        done, room = 0, self.reach or self.rooms.get(horizon, FIRST_ROOM)
        while done < len(drawn):
            self.rooms[horizon] = room
            rest = streams._replace(seeds=streams.seeds[done:])
            runs = new_runs(floors[done:], rest)
            block = Block(runs, drawn[done:], rest, log._replace(totals=log.totals[done:]))
            player = packed(self.player(room, horizon))
            try:
                done += self.kernel(player, self.setting(log.horizons), block, room)
            except (RunError, ArithmeticError, LookupError, ValueError) as error:  # A user's rule.
                stopped = next(run for run in runs if run.recorded < log.totals.shape[1])
                cause = error if isinstance(error, RunError) else repr(error)
                raise RunError(f"{cause} at pull {stopped.time + 1}") from error
            room *= 4

    def player(self, arms: int, pulls: int) -> Player:
        player = self.rule.simulated_player(arms, pulls)
        return WithFallback.of(player, self.prior, Supply(arms)) if self.falls_back else player

    def setting(self, times: Ints) -> Setting:
        urn, batch = None if self.reach else self.world.reservoir.urn(), self.world.batch
        delayed = batch > 1 and not self.rule.waits_for_batch
        return Setting(urn, batch, delayed, 0 if self.shared else int(times[-2]))

    def kernel(self, player: Player, setting: Setting, block: Block, room: int) -> int:
        return play_block(player, setting, block, Arms.zeros(room), Counts.zeros(room))
