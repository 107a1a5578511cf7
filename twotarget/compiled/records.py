"""Named fields that a kernel can change: a dataclass in Python, and a numpy record in numba."""

from collections.abc import Sequence
from dataclasses import astuple, fields, is_dataclass
from typing import Any, TypeVar, cast

import numpy as np

Kind = TypeVar("Kind")


def records(kind: type[Kind], count: int) -> Sequence[Kind]:
    """An array of records with the fields of a dataclass, all 0."""
    return cast(Sequence[Kind], np.zeros(count, _layout(kind)))


def packed(value: Kind) -> Kind:
    """A copy that a kernel can take: each dataclass is a record, within named tuples too."""
    copies: dict[int, Any] = {}  # What two tuples shared, they still do.

    def pack(part: Any) -> Any:
        if is_dataclass(part) and not isinstance(part, type):
            return copies.setdefault(id(part), np.array([astuple(part)], _layout(type(part)))[0])
        return part._make(map(pack, part)) if hasattr(part, "_make") else part

    return pack(value)


def _layout(kind: Any) -> np.dtype[Any]:
    columns = np.dtype([(field.name, field.type) for field in fields(kind)], align=True)
    return np.dtype((np.record, columns))  # Without numba too, its fields are attributes.
