"""A user's function as it is now, with all the code and values of theirs that it reaches.

numba freezes whatever a function reads when it compiles it. So it is given a copy, which no later
edit or reload can leave stale, and which is known by its content and not by its name.
"""

import dis
import random
from collections.abc import Callable, Iterator
from itertools import pairwise
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numpy as np
lazy from numba.extending import is_jitted

from twotarget.compiled import NUMBA_KNOWS
from twotarget.errors import InputError

_UNSEEDED = "it draws from np.random or random, which no seed controls; ask for the argument rng"


def copied(function: Callable[..., Any], finish: Callable[[Any], Any] = lambda value: value) -> Any:
    """`finish` has the last word on each function that is copied, and each value that is not."""
    copies: dict[FunctionType, Any] = {}

    def copy(value: Any, names: set[str], modules: tuple[ModuleType, ...] = ()) -> Any:
        value = value.resolve() if isinstance(value, LazyImportType) else value
        value = value.py_func if is_jitted(value) else value
        _refuse_unseeded(value)
        if isinstance(value, ModuleType) and not _is_known(value.__name__):
            module = ModuleType(f"copy of {value.__name__.removeprefix('copy of ')}")
            for name in [] if value in modules else sorted(names):
                if hasattr(value, name):
                    setattr(module, name, copy(getattr(value, name), names, (*modules, value)))
            return module
        if isinstance(value, FunctionType) and not _is_known(value.__module__, "scipy"):
            return copies.get(value) or copy_function(value)
        return finish(value)

    def copy_function(old: FunctionType) -> Any:
        codes = list(_with_inner(old.__code__))
        names = {name for code in codes for name in code.co_names}
        cells = dict(zip(old.__code__.co_freevars, old.__closure__ or (), strict=True))
        scope = old.__globals__ | {name: cell.cell_contents for name, cell in cells.items()}
        closure, new_globals = tuple(CellType() for _ in cells), {"__name__": "_twotarget_copy"}
        file = getattr(old, "file", old.__code__.co_filename)  # cloudpickle drops it from the code.
        code = old.__code__.replace(co_filename=file)
        new = FunctionType(code, new_globals, old.__name__, old.__defaults__, closure)
        new.__dict__["file"] = file
        new.__kwdefaults__ = old.__kwdefaults__
        copies[old] = finish(new)  # Before what it reads, which may call it back.

        for load, after in (pair for code in codes for pair in pairwise(_instructions(code))):
            if load.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and load.argval in scope:
                if after.argval == "random" and copy(scope[load.argval], set()) is np:
                    raise InputError(_UNSEEDED)
                if load.opname == "LOAD_GLOBAL":
                    new_globals[load.argval] = copy(scope[load.argval], names)
        for cell, name in zip(closure, cells, strict=True):
            cell.cell_contents = copy(scope[name], names)
        return copies[old]

    return copy(function, set())


def _is_known(module: str | None, *others: str) -> bool:
    return str(module).split(".")[0] in (*NUMBA_KNOWS, *others)


def _refuse_unseeded(value: Any) -> None:
    owner = getattr(value, "__self__", value)
    generators = np.random.RandomState | np.random.Generator | random.Random
    if value is np.random or value is random or isinstance(owner, generators):
        raise InputError(_UNSEEDED)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
