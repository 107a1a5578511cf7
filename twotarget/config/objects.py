"""The Python objects that a config may hold, each as the call that a file would have."""

from typing import Any

lazy from scipy import stats

from twotarget.bandit.policies import POLICIES
from twotarget.bandit.rules.schedule import ALWAYS, Schedule
from twotarget.errors import InputError


def as_call(value: Any) -> str:
    """A schedule, a decorated policy or a frozen scipy distribution."""
    if isinstance(value, Schedule):
        failures, targets = zip(*(value.tests() or {1: 0}).items(), strict=True)
        listed = ",".join("inf" if target == ALWAYS else str(target) for target in targets)
        return f"schedule([{listed}]" + f",{list(failures)}" * (failures[-1] > len(failures)) + ")"
    for name, policy in POLICIES.items():
        if policy.factory is value:
            return name
    if (family := getattr(value, "dist", None)) and hasattr(value, "kwds"):
        name = str(family.name)
        if type(getattr(stats, name, None)) is not type(family):
            raise InputError("only scipy.stats' own distributions can be named; use discrete")
        arguments = [repr(float(x)) for x in value.args]
        arguments += [f"{key}={float(x)!r}" for key, x in value.kwds.items()]
        return f"scipy({','.join([name, *arguments])})"
    if callable(value) and hasattr(value, "__name__"):
        raise InputError(
            f"{value.__name__} is no policy; decorate it with @twotarget.policy or index"
        )
    raise InputError(f"expected what a config file could hold, not a {type(value).__name__} object")
