"""The one way in which this package calls numba, which is imported when a kernel first runs.

A kernel is a plain function, and so is all that it calls. The same code therefore serves an agent
in Python and a simulation in machine code. A kernel may also call the methods of a named tuple,
which is how one loop is handed many rules: numba compiles the loop once for each type of tuple.
"""

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import cache, wraps
from types import FunctionType
from typing import Any, cast

lazy import numba
lazy from numba import types
lazy from numba.core import event
lazy from numba.extending import overload_method, register_jitable

from twotarget.compiled import draws
lazy from twotarget.compiled.disk import keep_on_disk
lazy from twotarget.compiled.parts import CollectorPause, InlinedPartCompiler, PartCompiler

NUMBA_KNOWS = {"numba", "numpy", *sys.stdlib_module_names}
"""numba has its own versions of these libraries' functions, or none."""

_inlined: set[Callable[..., Any]] = set()
_vectorised: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()
_new_methods: list[FunctionType] = []


def compiled[Function: Callable[..., Any]](kernel: Function, makes_arrays: bool = True) -> Function:
    """Compile on the first call, and keep the machine code for later processes."""

    @cache
    def dispatcher() -> Callable[..., Any]:
        draws.link()
        _register([kernel])
        _pause_the_collector_in_numba()
        # Without the GIL, the main thread can answer Ctrl-C while a kernel runs.
        options: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": makes_arrays}
        return keep_on_disk(numba.njit(error_model="numpy", **options)(kernel))

    @wraps(kernel)
    def call(*arguments: Any) -> Any:
        while _new_methods:
            method = _new_methods.pop()
            _register_method(method.__name__, len(inspect.signature(method).parameters))
        return dispatcher()(*arguments)

    return cast(Function, call)


def compiled_in_place[Function: Callable[..., Any]](kernel: Function) -> Function:
    """As `compiled`, for a kernel that makes no arrays, and nor does anything that it calls.

    numba then need not count references, which would cost a short step more than its own work.
    """
    return compiled(kernel, makes_arrays=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a step of a kernel's inner loop, where a call would cost more than the step."""
    _inlined.add(function)
    return function


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a function whose sums may be taken in any order, and which meets no NaN or infinity."""
    _vectorised.add(function)
    return function


def with_methods[Class: type](kind: Class) -> Class:
    """Marks a named tuple whose methods kernels call. They are inlined.

    numba goes by names. So no two such classes may share one, and methods that do share a name must
    take as many arguments.
    """
    members = vars(kind).values()
    _new_methods.extend(x for x in members if isinstance(x, FunctionType) and x.__name__[0] != "_")
    return kind


@cache
def _pause_the_collector_in_numba() -> None:
    event.register("numba:compile", CollectorPause())


def _register(functions: Iterable[Any]) -> None:
    """Let numba compile these functions, and those that they call, wherever it meets them."""
    for function in _reachable(functions, set()) - _registered - draws.IN_C:
        fast = {"fastmath": True} if function in _vectorised else {}
        register_jitable(**_options(inline=function in _inlined), **fast)(function)
        _registered.add(function)


@cache
def _register_method(name: str, arguments: int) -> None:
    """Let numba call the method of this name on any named tuple. A field of the name goes first."""

    def find(self: Any, *others: Any) -> Any:
        if method := getattr(getattr(self, "instance_class", None), name, None):
            _register([method])
        return method

    by_position = inspect.Parameter.POSITIONAL_ONLY
    parameters = [inspect.Parameter(f"x{place}", by_position) for place in range(arguments)]
    cast(Any, find).__signature__ = inspect.Signature(parameters)
    options: dict[str, Any] = {"strict": False, "jit_options": _options(inline=True)}
    overload_method(types.BaseTuple, name, **options)(find)


def _options(inline: bool) -> dict[str, Any]:
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiler = InlinedPartCompiler if inline else PartCompiler
    return {"error_model": "numpy", "pipeline_class": compiler, **unwrapped}


def _reachable(functions: Iterable[Any], found: set[Any]) -> set[Any]:
    """These functions and the plain ones that they call, short of the libraries'."""
    for function in set(functions) - found:
        found.add(function)
        named = [function.__globals__.get(name) for name in function.__code__.co_names]
        named += [cell.cell_contents for cell in function.__closure__ or ()]
        callees = (callee for callee in named if isinstance(callee, FunctionType))
        _reachable(
            [f for f in callees if str(f.__module__).split(".")[0] not in NUMBA_KNOWS], found
        )
    return found
