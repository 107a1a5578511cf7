"""A schedule that the user states outright."""

import math
from typing import Annotated

from twotarget.bandit.policies.declare import Count, policy
from twotarget.bandit.rules.schedule import Schedule
from twotarget.errors import InputError
from twotarget.registry import Within


@policy("schedule")
def schedule(
    targets: list[Annotated[int, Within(0, math.inf)]] | None = None,
    failures: list[Count] | None = None,
    file: Schedule | None = None,
) -> Schedule:
    """Your own targets at an arm's first failure, its second, …, or a file that `targets` wrote."""
    if file is not None and not (targets or failures):
        return file
    if file is not None or not targets:
        raise InputError("schedule needs either targets or a file")
    if failures and not len(targets) == len(failures) == len(set(failures)):
        raise InputError("failures must name a different failure for each target")
    return Schedule(dict(zip(failures, targets, strict=True)) if failures else targets)
