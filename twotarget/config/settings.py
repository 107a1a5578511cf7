"""A config's settings. The keys that name a problem or a policy are read by that problem."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Annotated, Any, Literal

from twotarget.config import syntax, values
from twotarget.config.document import Node
from twotarget.config.keys import KEYS, Plot
from twotarget.config.values import Horizon
from twotarget.errors import InputError, unknown
from twotarget.registry import Within, canonical

MAX_REPLICATES = 10**7
DEFAULT_REPLICATES = 1000

Replicates = Annotated[int, Within(1, MAX_REPLICATES)]
Precision = Annotated[float, Within(1e-9, 1)]
Seed = Annotated[int, Within(-1e40, 1e40)]


@dataclass(frozen=True)
class Config:
    """What the user set, by key, with the overrides applied."""

    nodes: Mapping[str, Node]
    source: str
    """Where to say that a missing key should have been."""

    @classmethod
    def of(cls, document: Node, overrides: Mapping[str, Node]) -> Config:
        if not isinstance(document.value, dict):
            raise document.refuse("a config is a mapping of keys, such as horizons: [100, 1000]")
        nodes, overrides = _by_key(document.value), _by_key(overrides)
        if overrides.keys() & {"replicates", "precision"}:
            nodes = {k: node for k, node in nodes.items() if k not in ("replicates", "precision")}
        nodes |= overrides
        if "replicates" in nodes and "precision" in nodes:
            raise nodes["precision"].refuse("precision stands instead of replicates; give only one")
        return cls(nodes, document.where)

    def node(self, key: str, default: str) -> Node:
        return self.nodes.get(key) or Node(default, f"{self.source}: {key}".removeprefix(": "))

    def forbid(self, key: str, reason: str) -> None:
        if key in self.nodes:
            raise self.nodes[key].refuse(reason)

    def horizons(self) -> list[int]:
        if "horizons" not in self.nodes:
            raise self.node("horizons", "").refuse("required, as in horizons: [100, 1000]")
        found: dict[int, None] = {}
        for item in syntax.items(self.nodes["horizons"]):
            listed = _spaced(item) if isinstance(item.value, dict) else values.each(item, Horizon)
            found |= dict.fromkeys(listed)
            if len(found) > values.MAX_CELLS:
                raise item.refuse(f"more horizons than the limit of {values.MAX_CELLS:,} cells")
        return list(found)


@dataclass(frozen=True)
class Settings:
    """The keys that mean the same for every problem."""

    horizons: list[int]
    methods: list[str]
    may_skip: bool
    """Whether `method` was a list, which skips what a policy lacks."""

    replicates: int
    """With `precision`, the most that may be run."""

    precision: float | None
    seed: int
    plot: Plot
    x: str | None
    """None leaves the choice to the figure."""

    @classmethod
    def of(cls, config: Config) -> Settings:
        def read(key: str, default: object, kind: Any) -> Any:
            return values.convert(config.nodes[key], kind) if key in config.nodes else default

        precision = read("precision", None, Precision)
        replicates = MAX_REPLICATES if precision else DEFAULT_REPLICATES
        method = config.node("method", "auto")
        methods = values.each(method, Literal["auto", "exact", "simulate"])
        return cls(
            config.horizons(),
            methods,
            len(methods) > 1 or isinstance(method.value, list),
            read("replicates", replicates, Replicates),
            precision,
            read("seed", 0, Seed),
            read("plot", "regret", Plot),
            read("x", None, str),
        )

    def record(self) -> dict[str, object]:
        runs = {"precision": self.precision} if self.precision else {"replicates": self.replicates}
        return {
            "horizons": self.horizons,
            "method": self.methods if self.may_skip else self.methods[0],
            **runs,
            "seed": self.seed,
            "plot": self.plot,
            **({"x": self.x} if self.x else {}),
        }


def _by_key(nodes: Mapping[str, Node], keys: Collection[str] = KEYS) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for written, node in nodes.items():
        key = canonical(written).replace("-", "_")
        if key not in keys:
            raise node.refuse(unknown("key", written, keys))
        if found.setdefault(key, node) is not node:
            raise node.refuse(f"set twice, here and at {found[key].where}")
    return found


def _spaced(node: Node) -> list[int]:
    """Horizons evenly spaced on a log axis, with both ends."""
    assert isinstance(node.value, dict)
    given = _by_key(node.value, ("from", "to", "per_decade"))
    if not given.keys() >= {"from", "to"}:
        raise InputError("a grid needs both ends, as in {from: 10, to: 1e4}", node.where)
    first, last = (values.convert(given[end], Horizon) for end in ("from", "to"))
    per_decade = values.convert(
        given.get("per_decade", node.with_value("4")), Annotated[int, Within(1, 1000)]
    )
    if first > last:
        raise node.refuse("from is above to")
    exact = Context(prec=30)
    steps = (
        Decimal(i) / per_decade for i in range(math.ceil(per_decade * math.log10(last / first)))
    )
    return [min(round(exact.multiply(first, exact.power(10, step))), last) for step in steps] + [
        last
    ]
