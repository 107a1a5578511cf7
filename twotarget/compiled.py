"""The one way in which this package calls numba.

numba's disk cache misses edits to a callee in another file, so each kernel keeps its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on the first call, and keep the machine code for later processes."""
    # Without the GIL, the main thread can answer Ctrl-C while a kernel runs.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable, which should cost time and nothing else.
        return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, where a call would cost more than the step."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))
