"""A user's function, in a form that a kernel can call and that can be sent to a worker."""

import hashlib
import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, Protocol

import numpy as np
lazy import cloudpickle
lazy import numba
lazy from numba.core.errors import NumbaError, UnsupportedBytecodeError

from twotarget.compiled import special, with_methods
from twotarget.compiled.snapshot import copied
from twotarget.errors import InputError, is_users_code
lazy from twotarget.compiled.integers import AsFloats, KeptWhole


class Caller(Protocol):
    """A named tuple of the function's parameters."""

    def call(self, supplied: tuple[Any, ...]) -> Any: ...


@dataclass(frozen=True)
class UsersFunction:
    snapshot: bytes
    arguments: tuple[tuple[str, str], ...]
    """Each argument's name, and where a `Caller` finds its value."""

    parameters: tuple[Any, ...]
    kept_whole: bool = False
    """How products of whole numbers are compiled: see `integers.py`."""

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        supplied: Mapping[str, int],
        parameters: Mapping[str, Any],
    ) -> UsersFunction:
        """`supplied` gives the place of some arguments in the tuple that each call will bring."""
        arguments = [(name, f"supplied[{place}]") for name, place in supplied.items()]
        arguments += [(name, f"self.values[{place}]") for place, name in enumerate(parameters)]
        values = (np.array(x) if isinstance(x, list) else x for x in parameters.values())
        return cls(cloudpickle.dumps(copied(function)), tuple(arguments), tuple(values))

    def caller(self) -> Caller:
        return _caller_class(self.snapshot, self.arguments, self.kept_whole)(self.parameters)

    def tried(self, trial: Callable[[Caller], object], must: str) -> UsersFunction:
        """Compiled in the first way that gets through a trial call; or refused, with its line."""
        for function in (self, replace(self, kept_whole=True)):
            try:
                trial(function.caller())
                return function
            except (NumbaError, UnsupportedBytecodeError) as error:
                complaint = str(error)
        raise InputError(f"it does not compile, at {_fault(self.snapshot, complaint, must)}")


class _Parameters(NamedTuple):
    values: tuple[Any, ...]


@lru_cache(maxsize=256)
def _caller_class(snapshot: bytes, arguments: Sequence[tuple[str, str]], kept_whole: bool) -> Any:
    options: dict[str, Any] = {"boundscheck": True, "error_model": "numpy", "forceinline": True}
    options |= {"pipeline_class": KeptWhole if kept_whole else AsFloats, "_nrt": True}
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

    def finish(value: Any) -> Any:
        if special.is_special(value):
            return special.ufunc(value.__name__)
        is_copy = isinstance(value, FunctionType) and value.__module__ == "_twotarget_copy"
        return numba.njit(**options)(value) if is_copy else value

    # numba cannot pass arguments that it looks up by name, so the call is written out.
    call = ", ".join(f"{name}={source}" for name, source in arguments)
    scope = {"__name__": "_twotarget_copy", "function": copied(pickle.loads(snapshot), finish)}
    exec(f"def call(self, supplied): return function({call})", scope)
    name = f"Caller{hashlib.sha256(snapshot + f'{call} {kept_whole}'.encode()).hexdigest()}"
    members = {"call": scope["call"], "__module__": "_twotarget_copy"}
    return with_methods(type(name, (_Parameters,), members))


def _fault(snapshot: bytes, complaint: str, must: str) -> str:
    """numba wraps the cause in each call that led to it, and the innermost is the user's line."""
    code = copied(pickle.loads(snapshot)).__code__
    plain = re.sub(r"\x1b\[[\d;]*m", "", complaint)
    inner = re.split(r"Failed in nopython mode pipeline \(step: .*\)", plain)[-1]
    place = re.search(r'([^"\s]+)(?:", line | \()(\d+)[:)]', inner)
    if place and (place[1] == code.co_filename or is_users_code(place[1])):
        cause = " ".join(re.split(r"File |There are ", inner)[0].split())
        return f"{Path(place[1]).name}:{place[2]}: {cause[:200]}"
    start = f"{Path(code.co_filename).name}:{code.co_firstlineno}"
    return f"{start}: it must {must}, and take only numbers or lists of them"
