"""The real-valued functions of `scipy.special`, for kernels, through scipy's C interface."""

import ctypes
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
lazy import numba
lazy from numba.extending import get_cython_function_address
lazy from scipy import LowLevelCallable
lazy from scipy.special import cython_special

from twotarget.errors import InputError

_C_TYPES: dict[str, Any] = {
    "double": ctypes.c_double,
    "long": ctypes.c_long,
    "Py_ssize_t": ctypes.c_ssize_t,
    "int": ctypes.c_int,
}


@cache
def c_function(name: str) -> Callable[..., float]:
    """For numbers, and not arrays. Cython adds a last argument, which must be 0."""
    found = {}
    for symbol in cython_special.__pyx_capi__:  # A function has one for each type that it takes.
        if re.fullmatch(rf"(__pyx_fuse_[\d_]*\d)?{name}", symbol):
            signature = LowLevelCallable.from_cython(cython_special, symbol).signature
            types = re.findall(r"\w+", signature.replace("__pyx_skip_dispatch", ""))
            if types[0] == "double" and set(types) <= _C_TYPES.keys():
                found[symbol] = types
    if not found:
        raise InputError(f"scipy.special.{name} does not give one real number, and cannot compile")
    symbol = max(found, key=lambda symbol: found[symbol].count("double"))
    address = get_cython_function_address(cython_special.__name__, symbol)
    return ctypes.CFUNCTYPE(*(_C_TYPES[kind] for kind in found[symbol]))(address)


def is_special(value: object) -> bool:
    return isinstance(value, np.ufunc) and getattr(np, value.__name__, None) is not value


@cache
def ufunc(name: str) -> Any:
    """For numbers or arrays, as in scipy."""
    function: Any = c_function(name)
    by_arguments = [
        lambda a: function(a, 0),
        lambda a, b: function(a, b, 0),
        lambda a, b, c: function(a, b, c, 0),
        lambda a, b, c, d: function(a, b, c, d, 0),
        lambda a, b, c, d, e: function(a, b, c, d, e, 0),
    ]
    return numba.vectorize(by_arguments[len(function.argtypes) - 2])
