"""Named factories, whose signatures are the single statement of their parameters."""

import inspect
import re
from annotationlib import Format, ForwardRef
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from twotarget.errors import InputError, unknown


@dataclass(frozen=True)
class Within:
    """The closed range of a parameter, as in `Annotated[int, Within(2, 1000)]`."""

    low: float
    high: float
    hint: str = ""
    """Advice for a user who asks for less than `low`."""


def canonical(name: str) -> str:
    """`Two_Target` and `two target` both name `two-target`."""
    return re.sub(r"[\s_]+", "-", name.strip().lower())


class Decorator(Protocol):
    """Registers a function or a class, and gives it back unchanged."""

    def __call__[Factory: Callable[..., Any]](self, factory: Factory, /) -> Factory: ...


def _resolved(parameter: inspect.Parameter, scope: dict[str, Any]) -> inspect.Parameter:
    """An annotation may be text, and may name something that only a type checker imports."""
    if isinstance(parameter.annotation, ForwardRef):
        return parameter.replace(annotation=parameter.empty)
    if not isinstance(parameter.annotation, str):
        return parameter
    try:
        return parameter.replace(annotation=eval(parameter.annotation, scope))
    except NameError, AttributeError, TypeError, SyntaxError:
        return parameter.replace(annotation=parameter.empty)


@dataclass(frozen=True)
class Entry:
    """A factory under its name."""

    name: str
    factory: Callable[..., Any]
    supplied: tuple[str, ...]
    """The arguments that come from the experiment rather than from the user."""

    positional: bool = False
    """Whether results show the values without their names, as in `beta(1,2)`."""

    reserved: bool = True
    """Whether a built-in entry keeps its name. Otherwise a user's of the same name hides it."""

    @cached_property
    def arguments(self) -> Mapping[str, inspect.Parameter]:
        function = self.factory.__init__ if inspect.isclass(self.factory) else self.factory
        scope = getattr(inspect.unwrap(function), "__globals__", {})
        found = inspect.signature(self.factory, annotation_format=Format.FORWARDREF).parameters
        return {name: _resolved(parameter, scope) for name, parameter in found.items()}

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """What a config may set."""
        return {name: p for name, p in self.arguments.items() if name not in self.supplied}

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.factory) or "").partition("\n")[0]

    @property
    def built_in(self) -> bool:
        return self.factory.__module__.startswith("twotarget.")


class Registry[Kind: Entry](Mapping[str, Kind]):
    """The entries of one kind. It feeds validation, `twotarget list` and the contract tests."""

    def __init__(self, entry: type[Kind], supplied: tuple[str, ...] = ()) -> None:
        self._entry = entry
        self._supplied = supplied
        self._entries: dict[str, Kind] = {}
        self._built_in: dict[str, Kind] = {}

    def as_shipped(self) -> Registry[Kind]:
        """A copy with only the built-in entries."""
        copy = Registry(self._entry, self._supplied)
        copy._entries = dict(self._built_in)
        return copy

    def register(self, name: str, entry: type[Kind] | None = None, **details: Any) -> Decorator:
        """A decorator that adds a factory. A user's name may be taken again, as notebooks do."""
        if not isinstance(name, str) or not re.fullmatch(r"[^\W\d][\w -]*", name):
            raise InputError('the decorator needs a name, as in @policy("my-rule")')
        name = canonical(name)
        if name in self._built_in and self._built_in[name].reserved:
            raise InputError(f'"{name}" is built in; choose another name')

        def add[Factory: Callable[..., Any]](factory: Factory) -> Factory:
            self._entries[name] = (entry or self._entry)(name, factory, self._supplied, **details)
            if self._entries[name].built_in:
                self._built_in[name] = self._entries[name]
            return factory

        return add

    def find(self, name: str) -> Kind:
        """The entry that a user means by `name`."""
        if canonical(name) not in self._entries:
            raise InputError(unknown("name", canonical(name), self._entries))
        return self._entries[canonical(name)]

    def __getitem__(self, name: str) -> Kind:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
