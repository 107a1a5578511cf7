"""The agent that users hold."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from twotarget.bandit.agents.minds import MINDS, LeaderMind, Mind
from twotarget.bandit.agents.record import Record
from twotarget.bandit.rules.base import Rule
from twotarget.bandit.rules.schedule import Schedule, Scheduled
from twotarget.limits import FORMAT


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
        self.record, self._rng = Record(), np.random.default_rng(seed)
        kind = next(mind for kind, mind in MINDS.items() if isinstance(rule, kind))
        self._mind: Mind = kind(rule, self.record, self._rng)

    def select(self) -> int:
        """The arm to pull. A number not seen before asks for a new arm."""
        arm, record = self._mind.choose(), self.record
        if arm == len(record.pulls):
            if arm == self.supply:
                self._fall_back()
                arm = self._mind.choose()
            else:
                record.add_arm()
        record.pulls[arm] += 1
        record.waiting.append(arm)
        return arm

    def update(self, reward: int, arm: int | None = None) -> None:
        """Report a reward, 0 or 1, for a waiting pull of this arm, or else for the latest."""
        record = self.record
        if not record.waiting:
            raise RuntimeError("each update() needs a select() before it")
        if (type(reward) is not int and np.ndim(reward)) or reward not in (0, 1):
            raise ValueError(f"a reward is 0 or 1, not {reward!r}")
        if arm is None:
            arm = record.waiting.pop()
        else:
            try:
                record.waiting.remove(arm)
            except ValueError:
                raise RuntimeError(f"no select() of arm {arm!r} is waiting for a result") from None
            arm = int(arm)
        record.time += 1
        if reward:
            record.successes[arm] += 1
        else:
            record.failures[arm] += 1
            record.lost += 1
        self._mind.learn(arm, 1 if reward else 0)

    @property
    def targets(self) -> dict[int, int]:
        """For a schedule, the successes that an arm now needs at each failure that has a test."""
        if not isinstance(self.rule, Scheduled):
            raise AttributeError("only a schedule has targets")
        return self.rule.at(max(self.record.time, 1)).tests()

    def state(self) -> dict[str, Any]:
        """Plain data, fit for JSON, from which `twotarget.agent(state=...)` plays on."""
        origin = deepcopy(self.origin)
        if isinstance(self.rule, Schedule):
            origin = {"schedule": [self.rule.failures.tolist(), self.rule.targets.tolist()]}
        return {
            "tool": "twotarget",
            "format_version": FORMAT,
            **origin,
            "supply": self.supply,
            "prior": list(self.prior),
            # As text, since JSON readers in other languages would round them.
            "seed": str(self.seed),
            "luck": str(self._rng.bit_generator.state["state"]["state"]),
            "half_draw": [self._rng.bit_generator.state[k] for k in ("has_uint32", "uinteger")],
            "record": self.record.state(),
            "memory": None if isinstance(self._mind, LeaderMind) else self._mind.state(),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave, in an agent that has not played yet."""
        self.record.restore(state["record"])
        if state["memory"] is None:
            self._fall_back()
        else:
            self._mind.restore(state["memory"])
        luck = dict(self._rng.bit_generator.state)
        luck["state"]["state"] = int(state["luck"])
        luck["has_uint32"], luck["uinteger"] = state["half_draw"]
        self._rng.bit_generator.state = luck

    def _fall_back(self) -> None:
        self._mind = LeaderMind(self.prior, self.record, self._rng)
