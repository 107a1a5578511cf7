"""A config's reservoirs, policies and m."""

from collections.abc import Iterator
from dataclasses import replace
from inspect import Parameter

from twotarget.bandit.jobs import BanditJob
from twotarget.bandit.policies import POLICIES, Policy
from twotarget.bandit.policies.declare import M
from twotarget.bandit.reservoirs import Reservoir
from twotarget.config import calls, plugins, values
from twotarget.config.calls import Call
from twotarget.config.settings import Config
from twotarget.errors import InputError, users_code
from twotarget.plan.problem import Subject, joined_label, within
from twotarget.plan.reservoirs import RESERVOIRS


class BanditProblem:
    def __init__(self, config: Config) -> None:
        config.forbid("opponent", "only a game has an opponent, and this config names no game")
        self.reservoirs = calls.read(config.node("reservoir", "uniform"), RESERVOIRS)
        self.policies = calls.read(config.node("policy", "two-target"), POLICIES)
        self.m = values.each(config.nodes["m"], M) if "m" in config.nodes else None

    def __len__(self) -> int:
        return len(self.reservoirs) * sum(len(self._m_values(call)) for call in self.policies)

    def subjects(self, horizons: list[int]) -> Iterator[Subject]:
        reservoirs = [call.build() for call in self.reservoirs]
        for source, reservoir in zip(self.reservoirs, reservoirs, strict=True):
            name = str(source)
            for call in self._with_m():
                columns = {
                    "reservoir": name,
                    "policy": str(call.without("m")),
                    "m": call.values.get("m"),
                    "label": joined_label(source, call),
                    "limit": call.entry.limit_for(reservoir, call.values),
                }
                key = f"{reservoir.key} {call.essential().without('m')} m={columns['m']}"
                code = plugins.code_digest(call.entry)
                for horizon in within(horizons, source, call):
                    job = _job(call, reservoir, horizon, name)
                    own = f" n={horizon}" if call.entry.knows_horizon else ""
                    yield Subject(columns, horizon, job, key + own, code, call.where)

    def files(self) -> list[values.File]:
        return [file for call in self.reservoirs for file in call.files()]

    def record(self) -> dict[str, object]:
        return {
            "reservoir": [call.record() for call in self.reservoirs],
            "policy": [call.record() for call in self.policies],
            **({"m": self.m} if self.m else {}),
        }

    @property
    def takes_m(self) -> bool:
        """Whether the config's `m` reaches any policy."""
        return any("m" in c.entry.parameters and "m" not in c.values for c in self.policies)

    def _m_values(self, call: Call[Policy]) -> list[int | None]:
        if "m" in call.values or "m" not in call.entry.parameters:
            return [call.values.get("m")]
        default = call.entry.parameters["m"].default
        return self.m or [3 if default is Parameter.empty else default]

    def _with_m(self) -> Iterator[Call[Policy]]:
        for call in self.policies:
            for m in self._m_values(call):
                yield call if m is None else replace(call, values={**call.values, "m": m})


def _job(call: Call[Policy], reservoir: Reservoir, horizon: int, source: str) -> BanditJob:
    with users_code(lambda cause: InputError(cause, f"{call.where}: on {source[:80]}")):
        return call.entry.job(reservoir, horizon, call.values)
