"""A config's reservoirs, worlds and policies."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from twotarget.arrays import digest
from twotarget.bandit.jobs import BanditJob
from twotarget.bandit.policies import POLICIES, Policy
from twotarget.bandit.policies.declare import Arms, Count, M
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.bandit.world import World
from twotarget.config import calls, plugins, syntax, values
from twotarget.config.calls import Call
from twotarget.config.document import Node
from twotarget.config.settings import Config
from twotarget.errors import InputError, located, users_code
from twotarget.plan.problem import Subject, joined_label, within
from twotarget.plan.reservoirs import RESERVOIRS
from twotarget.plan.schedules import read_schedule
from twotarget.registry import Entry, Registry

Columns = dict[str, object]

REHEARSAL = 8
"""The pulls for which a user's class is tried out before any work starts."""


class BanditProblem:
    def __init__(self, config: Config, policies: Registry[Policy] = POLICIES) -> None:
        config.forbid("opponent", "only a game has an opponent, and this config names no game")
        self._nodes = nodes = config.nodes
        self.reservoirs = calls.read(config.node("reservoir", "uniform"), RESERVOIRS)
        readers = {"m": lambda node: values.each(node, M), "supply": _supplies, "batch": _batches}
        self.lists = {key: read(nodes[key]) for key, read in readers.items() if key in nodes}
        inherited = {"m": self.lists["m"]} if "m" in nodes else {}
        policy = config.node("policy", "two-target")
        self.policies = calls.read(
            policy, policies, inherited=inherited, nested=RESERVOIRS, tunable=True
        )
        self._built: dict[object, Any] = {}

    def __len__(self) -> int:
        worlds = len(self.lists.get("supply", [1])) * len(self.lists.get("batch", [1]))
        return len(self.reservoirs) * worlds * len(self.policies)

    def subjects(self, horizons: list[int]) -> Iterator[Subject]:
        places = [(source, *world) for source in self.reservoirs for world in self.worlds(source)]
        for call in self.policies:
            with located(call.where):
                call.entry.refuse_idle(call.values, (world for _, _, world in places))
        for (source, columns, world), call in product(places, self.policies):
            yield from self._subjects(source, columns, world, call, within(horizons, source, call))

    def worlds(
        self, source: Call[Entry], known: Reservoir | None = None
    ) -> Iterator[tuple[Columns, World]]:
        reservoir = known or self._reservoir(source)
        for supply, batch in product(*(self.lists.get(k, [None]) for k in ("supply", "batch"))):
            world = World(reservoir, supply, batch or 1)
            if supply == "all":
                if not len(reservoir.listed):
                    raise self._nodes["supply"].refuse(
                        f"all needs a list of equally likely means, which {source.entry.name} "
                        "does not give here; use discrete with no weights, or give a number"
                    )
                world = replace(world, supply=len(reservoir.listed), listed=True)
            yield {"supply": supply, "batch": batch}, world

    def loaded(self, call: Call[Policy]) -> dict[str, Any]:
        """The call's values, with any reservoir built and any schedule read."""

        def load(value: Any) -> Any:
            if isinstance(value, values.File) and value not in self._built:
                with located(call.where):
                    self._built[value] = read_schedule(value.path)
            if isinstance(value, Call):
                return self._reservoir(value)
            return self._built[value] if isinstance(value, values.File) else value

        return {name: load(value) for name, value in call.values.items()}

    def notes(self) -> list[str]:
        reports = (built.report for built in self._built.values() if isinstance(built, Reservoir))
        return list(dict.fromkeys(filter(None, reports)))

    def files(self) -> list[values.File]:
        named: list[Call[Any]] = [*self.reservoirs, *self.policies]
        return [file for call in named for file in call.files()]

    def record(self) -> dict[str, object]:
        named = {"reservoir": calls.record(self.reservoirs), "policy": calls.record(self.policies)}
        return {**named, **self.lists}

    @property
    def takes_m(self) -> bool:
        """Whether the config's `m` reaches any policy."""
        return any("m" in call.inherited for call in self.policies)

    def _reservoir(self, source: Call[Entry]) -> Reservoir:
        if (name := (str(source), *source.files())) not in self._built:
            self._built[name] = source.build()
        return self._built[name]

    def _subjects(
        self,
        source: Call[Entry],
        place: Columns,
        world: World,
        call: Call[Policy],
        horizons: list[int],
    ) -> Iterator[Subject]:
        policy, given = call.entry, self.loaded(call)
        if "m" in policy.parameters:  # It has a column of its own, which shows a default too.
            given.setdefault("m", policy.parameters["m"].default)
        columns = {
            "reservoir": str(source),
            "policy": str(call.without("m")),
            "m": given.get("m"),
            "label": joined_label(source, call),
            **place,
            "best_of": call.best_of,
            "told": policy.told(given, world),
            "limit": policy.limit_for(world, given),
        }
        essential = {name: _content(given[name]) for name in call.essential().values}
        key = f"{world.key} {policy.name} {essential}"
        code, prior = plugins.code_digest(policy), policy.fallback_prior(world, given)
        span = given.get("horizon", 0)
        blind = span or "horizon" not in policy.reads(given, world)

        def job(horizon: int, reach: int) -> BanditJob:
            with users_code(
                lambda cause: InputError(cause, f"{call.where}: on {str(source)[:80]}")
            ):
                rule = policy.rule(world, horizon, given, reach)
                made = BanditJob.of(
                    rule, world, prior, bool(span or (blind and rule.one_run)), span
                )
                if (
                    isinstance(rule, UsersClass)
                    and horizon == horizons[0]
                    and not made.obstacle("simulate", 1)
                ):
                    made.sample([min(horizon, REHEARSAL)], np.random.default_rng(0), 1)
                return made

        first = job(horizons[0], max(horizons) if blind else horizons[0])
        for horizon in horizons:
            if first.shared:
                yield Subject(columns, horizon, first, key, code, call.where)
            else:
                own = first if horizon == horizons[0] and not blind else job(horizon, horizon)
                yield Subject(columns, horizon, own, f"{key} n={horizon}", code, call.where)


def _supplies(node: Node) -> list[Any]:
    found: list[Any] = []
    for item in syntax.items(node):
        found += ["all"] if item.text.lower() == "all" else values.each(item, Arms)
    return list(dict.fromkeys(found))


def _batches(node: Node) -> list[Any]:
    return values.each(node, Count)


def _content(value: Any) -> str:
    """What a value is, whichever file it came from."""
    if isinstance(value, Schedule):
        return digest(value.failures, value.targets)
    return value.key if isinstance(value, Reservoir) else values.show(value)
