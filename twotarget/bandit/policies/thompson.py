"""Thompson sampling (1933)."""

from typing import Literal

from twotarget.bandit.policies.declare import policy
from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.rules.pools import Thompson


@policy("thompson", pooled=True, heeds=lambda values: values.get("prior") == "fitted")
def thompson(reservoir: Reservoir, prior: Literal["flat", "fitted"] = "flat") -> Thompson:
    """The highest draw from a Beta posterior; a fitted prior has the reservoir's first moments."""
    return Thompson(reservoir.fitted() if prior == "fitted" else (1.0, 1.0))
