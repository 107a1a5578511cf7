"""The one way in which this package calls numba, which is imported when a kernel first runs.

A kernel is a plain function, and so is all that it calls: a policy's formula serves its agent in
Python and its engine in machine code. Functions that open a kernel's arguments are compiled in.
"""

import hashlib
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from types import FunctionType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_LIBRARIES = {"numba", "numpy", "scipy", *sys.stdlib_module_names}
"""numba has its own versions of these libraries' functions, or none."""

_inlined: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()
_machine_code: dict[tuple[str, ...], Callable[..., Any]] = {}


def compiled(kernel: Function) -> Function:
    """Compile on the first call, and keep the machine code for later processes."""

    @wraps(kernel)
    def call(*arguments: Any) -> Any:
        count = 0
        while isinstance(arguments[count], FunctionType):
            count += 1
        functions = (kernel, *arguments[:count])
        # By name, since a function that is sent to a worker is a new object every time.
        names = tuple(f"{function.__module__}.{function.__qualname__}" for function in functions)
        if names not in _machine_code:
            _machine_code[names] = _compile(names, *functions)
        return _machine_code[names](*arguments[count:])

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Marks a step of a kernel's inner loop, where a call would cost more than the step."""
    _inlined.add(function)
    return function


def _compile(names: tuple[str, ...], kernel: Any, *functions: Any) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    from twotarget.compiled.disk import keep_on_disk

    reached = _reachable([kernel, *functions], set())
    for function in reached - _registered:
        inline = function in _inlined or function in functions or not _is_ours(function)
        register_jitable(forceinline=inline, error_model="numpy")(function)
        _registered.add(function)

    # numba takes a function as a constant, but not a tuple of them.
    first, second, third, *_ = *functions, None, None, None
    entry = [
        lambda *rest: kernel(*rest),
        lambda *rest: kernel(first, *rest),
        lambda *rest: kernel(first, second, *rest),
        lambda *rest: kernel(first, second, third, *rest),
    ][len(functions)]

    # Without the GIL, the main thread can answer Ctrl-C while a kernel runs.
    compile_ = numba.njit(nogil=True, error_model="numpy")
    digest = hashlib.sha256(repr(names).encode()).hexdigest()
    entry.__qualname__ = f"{kernel.__name__}_{digest[:16]}"
    dispatcher = compile_(entry)
    if all(map(_is_ours, reached)):
        keep_on_disk(dispatcher)
    return dispatcher


def _is_ours(function: Any) -> bool:
    return str(function.__module__).startswith("twotarget.")


def _reachable(functions: Iterable[Any], found: set[Any]) -> set[Any]:
    """These functions and the plain ones that they call, short of the libraries'."""
    for function in set(functions) - found:
        found.add(function)
        named = [function.__globals__.get(name) for name in function.__code__.co_names]
        named += [cell.cell_contents for cell in function.__closure__ or ()]
        callees = (callee for callee in named if isinstance(callee, FunctionType))
        _reachable([f for f in callees if str(f.__module__).split(".")[0] not in _LIBRARIES], found)
    return found
