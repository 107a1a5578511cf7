"""The `@index` decorator: a user's formula, compiled into the engine for pools."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from twotarget.bandit.policies.declare import POLICIES, Policy, Values
from twotarget.bandit.rules.pools import Formula, Index, choose
from twotarget.errors import InputError
from twotarget.registry import Factory

_AT_EACH_PULL = {
    "successes": "successes",
    "pulls": "pulls",
    "time": "int(level)",
    "rng": "fixed[-1]",
}
"""What an index may ask for, and where its formula finds it."""


@dataclass(frozen=True)
class IndexPolicy(Policy):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.arguments.keys() & {"successes", "pulls", "rng"}:
            raise InputError(f'the index "{self.name}" needs the arguments successes and pulls')
        for name in self.arguments.keys() & {"reservoir", "tail"}:
            raise InputError(f"an index is compiled, so it takes numbers and not a {name}")

    @cached_property
    def asks(self) -> set[str]:
        return self.arguments.keys() & {*_AT_EACH_PULL, "horizon", "arms"}

    def _made(self, asked: Values, own: Values, reach: int) -> Index:
        defaults = {k: p.default for k, p in self.arguments.items() if k not in self.asks}
        fixed = {**asked, **defaults, **own}
        # One type for each parameter, or a sweep over 1 and 0.5 would compile twice.
        floats = {name for name, p in self.arguments.items() if p.annotation is float}
        constants = [_plain(x, name in floats) for name, x in fixed.items()]
        rule = Index(
            _formula(self.factory, list(self.arguments), list(fixed)),
            constants=(*constants, 0),  # numba has no use for an empty tuple.
            terms="opaque" if self.asks & {"time", "rng"} else "still",
            random="rng" in self.asks,
        )
        _compile(rule, self.factory)
        return rule


def index(name: str) -> Callable[[Factory], Factory]:
    """Register an index under a name that configs can use. The arm with the highest is played.

    Decorate a function of an arm's `successes` and `pulls` that numba can compile. It may also ask
    for `time`, `horizon`, `arms` and `rng`. Any other is a parameter that a config may set.
    """
    return POLICIES.register(name, entry=IndexPolicy, pooled=True)


def _plain(value: Any, as_float: bool) -> Any:
    return np.array(value) if isinstance(value, list) else float(value) if as_float else value


def _formula(function: Any, arguments: list[str], fixed: list[str]) -> Formula:
    """The user's function in the engine's shape. numba cannot pass arguments that it looks up."""
    import cloudpickle

    # numba freezes the globals that a function reads, so each state of them gets its own copy.
    frozen = cloudpickle.dumps(getattr(function, "py_func", function))
    sources = _AT_EACH_PULL | {name: f"fixed[{place}]" for place, name in enumerate(fixed)}
    call = ", ".join(f"{name}={sources[name]}" for name in arguments)
    scope = {"__name__": "_twotarget_index", "index": cloudpickle.loads(frozen)}
    formula = eval(f"lambda successes, pulls, level, fixed: (1.0 * index({call}), 0.0, 0.0)", scope)
    formula.__qualname__ = f"index_{hashlib.sha256(frozen + call.encode()).hexdigest()}"
    return formula


def _compile(rule: Index, function: Any) -> None:
    """Refuse an index that does not compile, with the line at fault."""
    from numba.core.errors import NumbaError, UnsupportedBytecodeError

    try:
        choose(rule, np.zeros(1), np.ones(1), 2, np.random.default_rng(0))
    except (NumbaError, UnsupportedBytecodeError) as error:
        code, text = getattr(function, "py_func", function).__code__, str(error)
        name = Path(code.co_filename).name
        # numba wraps the cause in each call that led to it. A copied function has lost its file.
        inner = re.sub(r"\x1b\[[\d;]*m", "", text).rpartition("Failed in nopython mode pipeline")[2]
        line = re.search(rf'(?:{re.escape(name)}|<dynamic-code>)(?:", line | \()(\d+)', inner)
        cause = " ".join(
            re.split(r"File |There are ", inner.removeprefix(" (step: nopython frontend)"))[
                0
            ].split()
        )
        if not line:
            cause = "it must return one number, and take only numbers or lists of them"
        place = f"{name}:{line[1] if line else code.co_firstlineno}"
        raise InputError(f"the index does not compile, at {place}: {cause[:200]}") from None
