"""What the policies that compile a user's function have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from twotarget.bandit.policies.declare import Policy, Values
from twotarget.compiled.users import UsersFunction
from twotarget.errors import InputError


@dataclass(frozen=True)
class CompiledPolicy(Policy):
    at_each_pull: ClassVar[tuple[str, ...]]
    """The arguments that change during a run, in the order in which its player supplies them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if unfit := self.arguments.keys() & {"reservoir", "tail"}:
            raise InputError(f'"{self.name}" is compiled, so it takes numbers and no {unfit.pop()}')

    @cached_property
    def asks(self) -> set[str]:
        return self.arguments.keys() & {*self.at_each_pull, "horizon", "arms"}

    def function(self, told: Values, own: Values) -> UsersFunction:
        asked = {name: told[name] for name in told if name in self.asks}
        defaults = {name: p.default for name, p in self.arguments.items() if name not in self.asks}
        parameters = {**asked, **defaults, **own}
        for name, value in parameters.items():
            if self.arguments[name].annotation is float:  # Or 1 and 0.5 would each be compiled.
                parameters[name] = float(value)
        supplied = {name: i for i, name in enumerate(self.at_each_pull) if name in self.asks}
        return UsersFunction.of(self.factory, supplied, parameters)
