"""A node, read to the type that a parameter declares."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from twotarget.bandit.rules.schedule import Schedule
from twotarget.config.document import Node
from twotarget.config.syntax import GROUPED, items
from twotarget.errors import quote, unknown
from twotarget.limits import MAX_HORIZON, short
from twotarget.registry import Within, canonical

MAX_CELLS = 100_000

Horizon = Annotated[int, Within(1, MAX_HORIZON)]

_DECIMAL = r"(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"
_NUMBER = re.compile(rf"([+-]?{_DECIMAL})\s*(?:/\s*({_DECIMAL})|(%)|(?:\^|\*\*)(\d\d?))?", re.ASCII)


@dataclass(frozen=True)
class File:
    """A path as the config wrote it, and where that is."""

    written: str
    path: Path


_FILES = (File, Schedule)
"""A schedule is given as its file."""


def number(node: Node) -> Fraction | None:
    """The exact value of 1e6, 1_000, 0.25, 1/3, 4.5% or 10^6, or None for anything else."""
    match = _NUMBER.fullmatch(node.text) if len(node.text) <= 100 else None
    if not match or Fraction(match[2] or 1) == 0:
        return None
    value = Fraction(match[1]) ** int(match[4] or 1) / Fraction(match[2] or 1)
    return value / 100 if match[3] else value


def each(node: Node, kind: Any) -> list[Any]:
    """The distinct values to try for a parameter: a list of numbers or a range gives several."""
    base = _unwrap(kind)[0]
    if _is_list(base) or base in _FILES:
        return [convert(node, kind)]
    found: list[Any] = []
    for item in [node] if base is str and isinstance(node.value, str) else items(node):
        if base is int and isinstance(item.value, str) and ".." in item.value:
            found += _range(item, kind)
        elif base in (Any, float) and re.fullmatch(r"\d+\.\.\d+", item.text):
            found += [convert(item.with_value(str(i)), kind) for i in _range(item, int)]
        else:
            found.append(convert(item, kind))
        if len(found) > MAX_CELLS:
            raise node.refuse(f"these values make more than the limit of {MAX_CELLS:,} cells")
    return list(dict.fromkeys(found))


def convert(node: Node, kind: Any) -> Any:
    """One value of the type `kind`. A type that is not known here gets a number or text."""
    base, bounds = _unwrap(kind)
    if _is_list(base):
        return [convert(item, next(iter(get_args(base)), Any)) for item in items(node)]
    if get_origin(base) is Literal:
        for choice in get_args(base):
            if canonical(str(choice)) == canonical(node.text):
                return choice
        raise node.refuse(unknown("value", node.text, map(str, get_args(base))))
    if base is bool:
        return convert(node, Literal["true", "false"]) == "true"
    if base in _FILES:
        return File(node.text, node.locate(node.text.replace("\\", "/")))
    if base is str:
        return node.text
    if base in (int, float, Fraction):
        return _bounded(node, base, bounds)
    if (value := number(node)) is None or abs(value) > 1e300:
        return node.text
    return int(value) if value.denominator == 1 else float(value)


def show(value: Any) -> str:
    """The shortest text that reads back as this value."""
    if isinstance(value, list):
        return f"[{','.join(map(show, value))}]"
    if isinstance(value, File):
        return show(value.written)
    if isinstance(value, str):
        return value if re.fullmatch(r"[\w./-]+", value) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Fraction) and Fraction(repr(float(value))) != value:
        return str(value)
    if isinstance(value, Fraction | float):
        return repr(float(value)).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_list(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (list, tuple, Sequence)


def _unwrap(kind: Any) -> tuple[Any, Within]:
    """Take `| None` and `Annotated` off a type."""
    if get_origin(kind) in (Union, UnionType):
        options = [option for option in get_args(kind) if option is not NoneType]
        kind = options[0] if len(options) == 1 else Any
    notes: list[Any] = []
    if get_origin(kind) is Annotated:
        kind, *notes = get_args(kind)
    return kind, next((note for note in notes if isinstance(note, Within)), Within(-1e300, 1e300))


def _bounded(node: Node, base: type, bounds: Within) -> Any:
    text = node.text
    if bounds.high == math.inf and text.lower() in ("inf", ".inf"):
        return math.inf
    value = number(
        node.with_value(text.replace(",", "")) if base is int and GROUPED.fullmatch(text) else node
    )
    if value is None or (base is int and value.denominator != 1):
        hint = "; write decimals with a point" if re.fullmatch(r"\d+,\d+", text) else ""
        raise node.refuse(f"{quote(text)} is not a {'whole ' * (base is int)}number{hint}")
    # The bounds are floats, and 1e-6 as a float is not quite a millionth.
    compared = value if base is int or abs(value) > 1e300 else float(value)
    if compared < bounds.low:
        hint = f"; {bounds.hint}" if bounds.hint else ""
        raise node.refuse(f"{quote(text)} is below the least value, {short(bounds.low)}{hint}")
    if compared > bounds.high:
        raise node.refuse(f"{quote(text)} is above the limit of {short(bounds.high)}")
    return base(value)


def _range(node: Node, kind: Any) -> range:
    ends = node.text.split("..")
    if len(ends) != 2 or not all(end.strip() for end in ends):
        raise node.refuse(f"{quote(node.text)} is not a range such as 2..20")
    first, last = (convert(node.with_value(end), kind) for end in ends)
    if first > last:
        raise node.refuse(f"the range {quote(node.text)} runs backwards")
    return range(first, min(last, first + MAX_CELLS) + 1)
