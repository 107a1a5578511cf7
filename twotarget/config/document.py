"""A config as a tree of text, whether it came from YAML, a flag or Python.

Scalars stay as they were written, since YAML's own readings are traps: 1e6 is text, 010 is 8 and
1:10 is 70. Every node knows where it came from, for error messages.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from numbers import Number
from os import PathLike
from pathlib import Path

import yaml

from twotarget.config.objects import as_call
from twotarget.errors import InputError, located, quote

MAX_BYTES = 2**20
MAX_NODES = 300_000
MAX_DEPTH = 12

_PLAIN_TAGS = [f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "seq", "map")]


@dataclass(frozen=True)
class Node:
    value: str | list[Node] | dict[str, Node]
    where: str
    """Such as `figure1.yaml:4: policy`."""

    locate: Callable[[str], Path] = Path
    """Finds a file that is named here."""

    def refuse(self, cause: str) -> InputError:
        return InputError(cause, self.where)

    def with_value(self, value: str | list[Node] | dict[str, Node]) -> Node:
        return replace(self, value=value)

    @property
    def text(self) -> str:
        if not isinstance(self.value, str):
            kind = "list" if isinstance(self.value, list) else "mapping"
            raise self.refuse(f"expected a single value, not a {kind}")
        if not self.value.strip():
            raise self.refuse("the value is missing")
        return self.value.strip()


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot be read: {getattr(error, 'strerror', error)}", str(path)
        ) from None
    if len(data) > most:
        raise InputError(f"the file is over the limit of {most // 2**20} MB", str(path))
    return data


def from_file(path: Path) -> Node:
    """Paths in the file are relative to it."""
    data = read_bytes(path, MAX_BYTES)
    return _Yaml(data, lambda line: f"{path}:{line}", path.parent.joinpath).document()


def from_flag(flag: str, text: str) -> Node:
    """A flag holds YAML if it opens with a bracket, and otherwise plain text."""
    if text.lstrip().startswith(("[", "{")):
        return _Yaml(text.encode(errors="replace"), lambda line: flag, Path).document()
    return Node(text, flag)


def from_python(value: object, where: str, locate: Callable[[str], Path] = Path) -> Node:
    budget = iter(range(MAX_NODES))

    def convert(value: object, where: str, depth: int) -> Node:
        if depth > MAX_DEPTH or next(budget, None) is None:
            raise InputError(_TOO_BIG, where)
        if isinstance(value, Mapping):
            given = {str(key): item for key, item in value.items() if item is not None}
            prefix = f"{where}: " if where else ""
            items = {key: convert(x, prefix + key, depth + 1) for key, x in given.items()}
            return Node(items, where, locate)
        is_scalar = isinstance(value, str) or getattr(value, "ndim", None) == 0
        if isinstance(value, Iterable) and not is_scalar:
            listed = [convert(x, where, depth + 1) for x in islice(value, MAX_NODES)]
            return Node(listed, where, locate)
        if not (is_scalar or isinstance(value, Number | PathLike)):
            with located(where):
                value = as_call(value)
        return Node(str(Decimal(value) if type(value) is int else value), where, locate)

    return convert(value, where, 0)


_TOO_BIG = f"a config is limited to {MAX_NODES:,} values, nested at most {MAX_DEPTH} deep"


class _Yaml:
    """Builds nodes from the parser's events, so that it can stop at the first sign of a bomb."""

    def __init__(
        self, data: bytes, place: Callable[[int], str], locate: Callable[[str], Path]
    ) -> None:
        self.data, self.place, self.locate = data, place, locate
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self.events: Iterator[yaml.Event] = yaml.parse(data, loader)
        self.anchors: dict[str | None, tuple[Node, int]] = {}
        self.count = 0

    def document(self) -> Node:
        try:
            starts = (e for e in self.events if isinstance(e, yaml.DocumentStartEvent))
            documents = (self.node(next(self.events), "", 0) for _ in starts)
            found = list(islice((node for node in documents if node.value != ""), 2))
        except yaml.MarkedYAMLError as error:
            raise self.syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = self.data[: error.position].count(b"\n") + 1
            raise InputError(f"not plain UTF-8 text: {error.reason}", self.place(line)) from None
        if not found:
            raise InputError("the file is empty; a config needs at least horizons", self.place(1))
        if len(found) > 1:
            raise found[1].refuse("a second YAML document starts here; a file holds one config")
        return found[0]

    def node(self, event: yaml.Event, keys: str, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        here = Node("", self.place(_line(event)) + keys, self.locate)
        before, size = self.count, 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise here.refuse(f"the alias *{event.anchor} has no anchor before it")
            anchored, size = self.anchors[event.anchor]
            here = here.with_value(anchored.value)
        self.count += size
        if depth > MAX_DEPTH or self.count > MAX_NODES:
            raise here.refuse(_TOO_BIG)
        if (tag := getattr(event, "tag", None)) and tag not in _PLAIN_TAGS:
            raise here.refuse(f"the tag {quote(tag)} is not allowed; a config is plain data")
        if isinstance(event, yaml.ScalarEvent):
            here = here.with_value(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            here = here.with_value(self.sequence(keys, depth + 1))
        elif isinstance(event, yaml.MappingStartEvent):
            here = here.with_value(self.mapping(keys, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = here, self.count - before
        return here

    def children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def sequence(self, keys: str, depth: int) -> list[Node]:
        items: list[Node] = []
        for event in self.children():
            item = self.node(event, keys, depth)
            if items and (whole := _rejoined(items[-1], item.value)):
                items[-1] = whole
            else:
                items.append(item)
        return items

    def mapping(self, keys: str, depth: int) -> dict[str, Node]:
        items: dict[str, Node] = {}
        lines: dict[str, int] = {}
        for event in self.children():
            key = self.node(event, keys, depth).text
            value = self.node(next(self.events), f"{keys}: {key[:60]}", depth)
            value = replace(value, where=f"{self.place(_line(event))}{keys}: {key[:60]}")
            last = next(reversed(items), "")
            if key == "<<":
                for merged in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(merged.value, dict):
                        raise merged.refuse("only a mapping can be merged")
                    items = merged.value | items
            elif last and value.value == "" and (whole := _rejoined(items[last], key)):
                items[last] = whole
            elif key in lines:
                raise value.refuse(f"set twice, on line {lines[key]} and on line {_line(event)}")
            else:
                items[key], lines[key] = value, _line(event)
        return items

    def syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        line = error.problem_mark.line if error.problem_mark else 0
        text = b"".join(self.data.splitlines()[line : line + 1])
        cause = f"not valid YAML: {error.problem} {error.context or ''}".strip()
        if b"\t" in text[: len(text) - len(text.lstrip())]:
            cause = "a tab is used as indentation; YAML needs spaces"
        elif "\N{NO-BREAK SPACE}".encode() in self.data:
            cause += "; the file has no-break spaces, which YAML does not count as spaces"
        elif b"=[" in text.replace(b" ", b""):
            cause += "; put quotes around a call that holds a list"
        return InputError(cause, self.place(line + 1))


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 0


def _rejoined(front: Node, rest: object) -> Node | None:
    """In brackets, YAML cuts a call such as `beta(1, 2)` at its comma. This undoes such a cut."""
    text = front.value
    if isinstance(text, str) and isinstance(rest, str) and text.count("(") > text.count(")"):
        return front.with_value(f"{text},{rest}")
    return None
