"""A reservoir, policy or game as a config gives it: a name, a call or a mapping."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from inspect import Parameter
from itertools import product
from typing import Any

from twotarget.bandit.reservoirs import Reservoir
from twotarget.config import syntax, values
from twotarget.config.document import Node
from twotarget.config.values import File
from twotarget.errors import InputError, located, quote, unknown
from twotarget.limits import MAX_HORIZON
from twotarget.registry import Entry, Registry, canonical

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Call[Kind: Entry]:
    """A registered factory, with one value for each parameter that the user set."""

    entry: Kind
    values: Mapping[str, Any]
    label: str
    where: str
    up_to: int = MAX_HORIZON
    """The longest of the config's horizons that this call is for."""

    inherited: tuple[str, ...] = ()
    """The values that came from the config's keys of the same names."""

    best_of: str = ""
    """The whole entry, lists and all, if only its best setting is wanted."""

    def __str__(self) -> str:
        """The call form, which can be pasted back into a config."""
        parameters, arguments = self.entry.parameters, []
        if self.entry.positional and self.essential().values:
            arguments = [values.show(self.values.get(k, p.default)) for k, p in parameters.items()]
        elif not self.entry.positional:
            positional, named = self._arguments()
            arguments += map(values.show, positional)
            arguments += [f"{name}={values.show(value)}" for name, value in named.items()]
        return f"{self.entry.name}({','.join(arguments)})" if arguments else self.entry.name

    def build(self, **supplied: Any) -> Any:
        positional, named = self._arguments()
        with located(self.where):
            return self.entry.factory(*positional, **named, **supplied)

    def without(self, *names: str) -> Call[Kind]:
        return replace(self, values={k: v for k, v in self.values.items() if k not in names})

    def essential(self) -> Call[Kind]:
        """Without the values that only restate a default."""
        defaults = {name: p.default for name, p in self.entry.parameters.items()}
        return replace(self, values={k: v for k, v in self.values.items() if v != defaults.get(k)})

    def record(self) -> object:
        """The call as a manifest's config holds it."""
        notes = {"label": self.label, "up_to": self.up_to if self.up_to < MAX_HORIZON else None}
        notes = {key: note for key, note in (notes | {"best": bool(self.best_of)}).items() if note}
        name = self.best_of or str(self.without(*self.inherited))
        return {"name": name, **notes} if notes else name

    def files(self) -> list[File]:
        inner = [file for x in self.values.values() if isinstance(x, Call) for file in x.files()]
        return [value for value in self.values.values() if isinstance(value, File)] + inner

    def _arguments(self) -> tuple[list[Any], dict[str, Any]]:
        positional, named = [], dict(self.values)
        for name, parameter in self.entry.parameters.items():
            if parameter.kind is Parameter.POSITIONAL_ONLY:
                positional.append(named.pop(name))
            elif parameter.kind is Parameter.VAR_POSITIONAL:
                positional += named.pop(name, [])
        return positional, named


def read[Kind: Entry](
    node: Node,
    registry: Registry[Kind],
    unnamed: str = "",
    inherited: Mapping[str, list[Any]] = {},
    nested: Registry[Any] | None = None,
    tunable: bool = False,
) -> list[Call[Kind]]:
    """Every call that the node stands for. A mapping with no name is a call to `unnamed`.

    A parameter that a call leaves unset takes each of its `inherited` values. One that is declared
    a reservoir is itself a call, to `nested`. Only `tunable` entries may ask for their `best`.
    """
    distinct: dict[object, Call[Kind]] = {}
    for item in syntax.items(node):
        whole, given = _entry(item, registry, unnamed)
        choices = _choices(whole.entry, given, nested)
        unset = {k: x for k, x in inherited.items() if k in whole.entry.parameters.keys() - given}
        choices |= unset
        if math.prod(map(len, choices.values())) > values.MAX_CELLS - len(distinct):
            raise item.refuse(
                f"these values make more than the limit of {values.MAX_CELLS:,} cells"
            )
        whole = replace(whole, inherited=tuple(unset))
        if whole.best_of and not tunable:
            raise item.refuse("only a policy can be tuned with best")
        if whole.best_of:
            whole = replace(whole, best_of=_with_lists(whole, choices))
        for chosen in product(*choices.values()):
            call = replace(whole, values=dict(zip(choices, chosen, strict=True)))
            identity = str(call.essential()), call.label, call.up_to, call.best_of
            distinct.setdefault(identity, call)
    return list(distinct.values())


def record[Kind: Entry](listed: list[Call[Kind]]) -> list[object]:
    """The entries that give these calls again."""
    return list({str(record): record for record in map(Call.record, listed)}.values())


def _with_lists[Kind: Entry](whole: Call[Kind], choices: Mapping[str, list[Any]]) -> str:
    if all(len(options) == 1 for options in choices.values()):
        raise InputError("best would change nothing: no parameter has a list", whole.where)
    listed = {name: options if options[1:] else options[0] for name, options in choices.items()}
    return str(replace(whole, values=listed))


def _entry[Kind: Entry](
    node: Node, registry: Registry[Kind], unnamed: str
) -> tuple[Call[Kind], dict[str, Node]]:
    """A call with no values yet, and the nodes that they will be read from."""
    given = dict(node.value) if isinstance(node.value, dict) else {"name": node}
    given = {"name" if key.lower() == "name" else key: value for key, value in given.items()}
    if "name" not in given and not unnamed:
        given = _named_by_key(node, given, registry)
    head = given.pop("name", node.with_value(unnamed))
    if not (call := syntax.call(head.text)):
        raise head.refuse(f"{quote(head.text)} is neither a name nor a call such as beta(1,2)")
    called, parts = call
    with located(head.where):
        entry = registry.find(called)
    written, given = [*given.items(), *_bind(head, entry.parameters, parts)], {}
    for name, argument in written:
        if given.setdefault(_key(name, entry.parameters), argument) is not argument:
            raise argument.refuse("set twice")
    noted = given.pop("label", node.with_value(""))
    label = noted.text if noted.value else ""
    up_to = values.convert(given.pop("up_to"), values.Horizon) if "up_to" in given else MAX_HORIZON
    # A plugin may have a parameter of this name.
    tuned = "best" in given.keys() - entry.parameters and values.convert(given.pop("best"), bool)
    for name, parameter in entry.parameters.items():
        needed = parameter.default is Parameter.empty and parameter.kind not in _VARIADIC
        if needed and name not in given:
            raise head.refuse(f"{entry.name} needs a value for {name}")
    return Call(entry, {}, label, head.where, up_to, best_of=entry.name * tuned), given


def _choices(
    entry: Entry, given: dict[str, Node], nested: Registry[Any] | None
) -> dict[str, list[Any]]:
    """The values to try for each parameter that is given, in the order of the signature."""
    parameters = entry.parameters
    extra = next((p for p in parameters.values() if p.kind is Parameter.VAR_KEYWORD), None)
    choices = {}
    for name in [name for name in parameters if name in given] + sorted(given.keys() - parameters):
        if not (parameter := parameters.get(name, extra)):
            raise given[name].refuse(unknown(f"{entry.name} parameter", name, parameters))
        if nested and parameter.annotation is Reservoir:
            choices[name] = read(given[name], nested)
        else:
            choices[name] = values.each(given[name], _type(parameter))
    return choices


def _key(written: str, known: Collection[str]) -> str:
    """Case does not matter, unless it tells two of the known keys apart."""
    alike = (key for key in known if key.lower() == written.lower())
    return written if written in known else next(alike, written.lower())


def _named_by_key[Kind: Entry](
    node: Node, given: dict[str, Node], registry: Registry[Kind]
) -> dict[str, Node]:
    """Read `{greedy: {arms: 10}}`, which is how many people expect a mapping to go."""
    for name, inner in given.items():
        if len(given) == 1 and canonical(name) in registry and isinstance(inner.value, dict):
            return {**inner.value, "name": node.with_value(name)}
    raise node.refuse("a mapping needs a name, as in {name: greedy, arms: 10}")


def _bind(
    head: Node, parameters: Mapping[str, Parameter], parts: list[str]
) -> Iterator[tuple[str, Node]]:
    """Name the arguments between a call's brackets."""
    slots = [name for name, p in parameters.items() if p.kind in _BY_POSITION]
    rest = next((k for k, p in parameters.items() if p.kind is Parameter.VAR_POSITIONAL), None)
    surplus, named = [], False
    for part in syntax.items(head.with_value([head.with_value(p) for p in parts])) if parts else []:
        name, argument = syntax.argument(part.text)
        if name:
            named = True
        elif named or not (slots or rest):
            raise head.refuse(f"there is no parameter for {quote(part.text)} in {quote(head.text)}")
        elif slots:
            name = slots.pop(0)
        else:
            surplus.append(part)
            continue
        yield name, syntax.parse(argument, replace(head, where=f"{head.where}: {name}"))
    if rest and surplus:
        yield rest, head.with_value(surplus)


def _type(parameter: Parameter) -> Any:
    if parameter.kind is Parameter.VAR_POSITIONAL:
        return list[float]
    if parameter.annotation is not Parameter.empty:
        return parameter.annotation
    return (
        type(parameter.default) if isinstance(parameter.default, bool | str | list | tuple) else Any
    )
