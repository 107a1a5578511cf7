"""The agent that users hold: a rule's player, asked one decision at a time."""

import operator
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.random import Generator

from twotarget.arrays import Ints
from twotarget.bandit.policies import Policy
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.fallback import Supply, WithFallback
from twotarget.bandit.rules.player import Counts, Now, Player
from twotarget.bandit.rules.pool import Pool
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.compiled import compiled
from twotarget.compiled.records import packed
from twotarget.limits import FORMAT

FIRST_ROOM = 64
"""For arms, and for pulls. A player that has used up either is made again, with twice as much."""


class Agent:
    """Plays a rule one decision at a time. Arms are numbered 0, 1, 2, … as they are first used.

    `prior` guides it once the `supply` of arms has run out. `origin` says how to make the rule
    again, for `state`; a schedule needs none.
    """

    def __init__(
        self,
        rule: Rule,
        supply: int | None = None,
        prior: tuple[float, float] = (1.0, 1.0),
        seed: int = 0,
        origin: Mapping[str, Any] = {},
    ) -> None:
        self.rule, self.supply, self.prior = rule, supply, prior
        self.seed, self.origin = seed, origin
        self.policy: Policy | None = None
        """What made the rule, which a pickle needs if it is a user's."""

        self._rng = np.random.default_rng(seed)
        self._pool = rule.arms if isinstance(rule, Pool) else 0
        self._counts, self._waiting = Counts.zeros(self._pool or FIRST_ROOM), _Waiting()
        self._tried = self._latest = self._results = self._failures = 0
        self._fallback = Supply(supply) if supply and not self._pool else None
        self._ready_until = FIRST_ROOM
        self._restart, self._changed = False, set[int]()
        """What a compiled player has yet to be told: to start afresh, or which arms changed."""

        self._take(rule.player(self._room, self._ready_until, {}))

    def select(self) -> int:
        """The arm to pull. A number not seen before asks for a new arm."""
        now = self._now()
        if now.time >= self._ready_until or (not self._pool and now.tried == self._room):
            self._grow()
        restart, changed = self._restart, np.fromiter(self._changed, np.int64)
        decide = _decide_in_machine_code if self.rule.compiles_agent else _decide
        rng = self._rng if self.rule.draws else None  # Handing it to numba is slow.
        # If a user's compiled rule raises, it starts afresh next time, and so raises again.
        self._restart, self._changed = self.rule.compiles_agent, set()
        arm = int(decide(self._player, restart, changed, self._counts, now, rng))
        self._restart = False
        if arm < 0:
            arm, self._tried = self._tried, self._tried + 1
        self._counts.pulls[arm] += 1
        self._waiting.add(arm)
        self._latest = arm
        self._note_change(arm)
        return arm

    def update(self, reward: int, arm: int | None = None) -> None:
        """Report a reward, 0 or 1, for a waiting pull of this arm, or else for the latest."""
        if not self._waiting:
            raise RuntimeError("each update() needs a select() before it")
        if not _is_reward(reward):
            raise ValueError(f"a reward is 0 or 1, not {reward!r}")
        arm = self._waiting.take_latest() if arm is None else self._waiting.take(arm)
        (self._counts.successes if reward else self._counts.failures)[arm] += 1
        self._results += 1
        self._failures += not reward
        self._note_change(arm)

    def cancel(self, arm: int) -> None:
        """Give up one waiting pull of this arm, whose result will never come, as if never made."""
        self._counts.pulls[self._waiting.take(arm)] -= 1
        if self.rule.compiles_agent:  # The time has gone back, which a shortcut does not expect.
            self._restart = True

    @property
    def targets(self) -> dict[int, int]:
        """For a schedule, the successes that an arm now needs at each failure that has a test."""
        if not isinstance(self.rule, Scheduled):
            raise AttributeError("only a schedule has targets")
        return self.rule.at(max(self._results, 1)).tests()

    def state(self) -> dict[str, Any]:
        """Plain data, fit for JSON, from which `twotarget.agent(state=...)` plays on."""
        origin = deepcopy(self.origin)
        if isinstance(self.rule, Schedule):
            origin = {"schedule": [self.rule.failures.tolist(), self.rule.targets.tolist()]}
        rng, ran_out = self._rng.bit_generator.state, self._fallback and self._fallback.ran_out
        return {
            "tool": "twotarget",
            "format_version": FORMAT,
            **origin,
            "supply": self.supply,
            "prior": list(self.prior),
            # As text, since JSON readers in other languages would round them.
            "seed": str(self.seed),
            "rng_state": [str(rng["state"]["state"]), rng["has_uint32"], rng["uinteger"]],
            "record": {
                "successes": self._counts.successes[: self._tried].tolist(),
                "failures": self._counts.failures[: self._tried].tolist(),
                "waiting": self._waiting.arms(),
                "time": self._results,
            },
            "memory": None if ran_out else {"arm": self._latest, **self.rule.memory(self._own)},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave, in an agent that has not played. Raises if it is damaged."""
        record, memory = state["record"], state["memory"]
        successes, failures, waiting = (
            _whole(record[name]) for name in ("successes", "failures", "waiting")
        )
        tried, latest = len(successes), operator.index(memory["arm"]) if memory is not None else 0
        if len(failures) != tried or waiting.max(initial=latest) >= max(tried, 1):
            raise ValueError("it names an arm that has no counts")
        if latest < 0 or tried > (self._pool or self.supply or tried) or len(waiting) > 0 == tried:
            raise ValueError("it has arms that do not exist")
        if memory is None:
            if not self._fallback or tried != self.supply:
                raise ValueError("it has no memory, although its arms have not run out")
            self._fallback.ran_out = True
        else:
            self.rule.check(memory, tried)

        self._counts = Counts.zeros(self._pool or tried + FIRST_ROOM)
        self._counts.successes[:tried], self._counts.failures[:tried] = successes, failures
        self._counts.pulls[:tried] = successes + failures + np.bincount(waiting, minlength=tried)
        for arm in waiting.tolist():
            self._waiting.add(arm)
        self._tried, self._latest, self._failures = tried, latest, int(failures.sum())
        self._results = int(_whole([record["time"]])[0])
        rng = dict(self._rng.bit_generator.state)
        position, rng["has_uint32"], rng["uinteger"] = state["rng_state"]
        rng["state"]["state"] = int(position)
        self._rng.bit_generator.state = rng
        self._ready_until = 2 * self._now().time + FIRST_ROOM
        self._take(self.rule.player(self._room, self._ready_until, memory or {}))

    @property
    def _room(self) -> int:
        return len(self._counts.pulls)

    def _now(self) -> Now:
        time = self._results + len(self._waiting)
        so_far = time, self._results, self._failures, self._tried, self._latest
        return Now(*so_far, room=1, rest_of_batch=0, delayed=True)

    def _grow(self) -> None:
        if not self._pool and self._tried == self._room:
            self._counts = Counts(*(np.pad(column, (0, self._room)) for column in self._counts))
        self._ready_until = 2 * self._now().time + FIRST_ROOM
        self._take(self.rule.enlarged(self._own, self._room, self._ready_until))

    def _take(self, own: Player) -> None:
        """Play on with this player of the rule's."""
        self._player = self._own = packed(own) if self.rule.compiles_agent else own
        if self._fallback:
            self._player = WithFallback.of(self._own, self.prior, self._fallback)
        self._restart, self._changed = self.rule.compiles_agent, set()
        if not self._restart:
            self._player.start(self._counts, self._now())

    def _note_change(self, arm: int) -> None:
        """Compiled players go by counts alone, so the next `select` can tell them in one call."""
        if self.rule.compiles_agent:
            self._changed.add(arm)
        else:
            self._player.learn(self._counts, self._now(), arm)


def _decide(
    player: Player, restart: bool, changed: Ints, counts: Counts, now: Now, rng: Generator | Any
) -> int:
    if restart:
        player.start(counts, now)
    else:
        for arm in changed:
            player.learn(counts, now, arm)
    return player.choose(counts, now, rng).arm


_decide_in_machine_code = compiled(_decide)


class _Waiting:
    """The pulls that have no result yet. Each has a ticket, so that any is found in O(1)."""

    def __init__(self) -> None:
        self._arms: dict[int, int] = {}
        self._tickets: dict[int, deque[int]] = {}
        self._issued = 0

    def __len__(self) -> int:
        return len(self._arms)

    def arms(self) -> list[int]:
        """Oldest first."""
        return list(self._arms.values())

    def add(self, arm: int) -> None:
        self._arms[self._issued] = arm
        self._tickets.setdefault(arm, deque()).append(self._issued)
        self._issued += 1

    def take(self, arm: int) -> int:
        """Its oldest pull. Gives the arm as a plain integer."""
        if not isinstance(arm, Hashable) or arm not in self._tickets:
            raise RuntimeError(f"no select() of arm {arm!r} is waiting for a result")
        return self._tidy(self._arms.pop(self._tickets[arm].popleft()))

    def take_latest(self) -> int:
        _, arm = self._arms.popitem()
        self._tickets[arm].pop()
        return self._tidy(arm)

    def _tidy(self, arm: int) -> int:
        if not self._tickets[arm]:
            del self._tickets[arm]
        return arm


def _is_reward(reward: object) -> bool:
    try:
        return (type(reward) is int or not np.ndim(reward)) and reward in (0, 1)  # type: ignore[arg-type]
    except TypeError:  # pandas.NA is neither equal nor unequal to anything.
        return False


def _whole(numbers: Iterable[Any]) -> Ints:
    counts = np.array([operator.index(number) for number in numbers], np.int64)
    if (counts < 0).any():
        raise ValueError("a count is negative")
    return counts
