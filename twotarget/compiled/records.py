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
    if is_dataclass(value) and not isinstance(value, type):
        return np.array([astuple(value)], _layout(type(value)))[0]
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(packed, value))
    return value


def _layout(kind: Any) -> np.dtype[Any]:
    columns = np.dtype([(field.name, field.type) for field in fields(kind)], align=True)
    return np.dtype((np.record, columns))  # Without numba too, its fields are attributes.
