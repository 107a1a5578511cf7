"""Named fields that a kernel can change: a dataclass in Python, and a numpy record in numba."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields, is_dataclass
from typing import Any, cast

import numpy as np


def records[Kind](kind: type[Kind], count: int) -> Sequence[Kind]:
    """An array of records with the fields of a dataclass, all 0."""
    return cast(Sequence[Kind], np.zeros(count, _layout(kind)))


def packed[Kind](value: Kind) -> Kind:
    """A copy that a kernel can take: each dataclass is a record, within named tuples too."""
    copies: dict[int, Any] = {}  # What two tuples shared, they still do.

    def pack(part: Any) -> Any:
        if is_dataclass(part) and not isinstance(part, type):
            return copies.setdefault(id(part), np.array([astuple(part)], _layout(type(part)))[0])
        return part._make(map(pack, part)) if hasattr(part, "_make") else part

    return pack(value)


def to_fields(kind: Any, value: Any) -> dict[str, Any]:
    """Plain numbers by name, from a dataclass or from its record."""
    return {f.name: cast(type, f.type)(getattr(value, f.name)) for f in fields(kind)}


def from_fields[Kind](kind: type[Kind], saved: Mapping[str, Any]) -> Kind:
    """The inverse of `to_fields`. With nothing saved, it gives the dataclass's defaults."""
    wanted = fields(cast(Any, kind)) if saved else ()
    return kind(**{f.name: cast(type, f.type)(saved[f.name]) for f in wanted})


def _layout(kind: Any) -> np.dtype[Any]:
    columns = np.dtype([(field.name, field.type) for field in fields(kind)], align=True)
    return np.dtype((np.record, columns))  # Without numba too, its fields are attributes.
