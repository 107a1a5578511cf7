"""How much work may be asked for, and how a message says so."""

FORMAT = 3
"""Of everything that users store. Later ones are refused, and earlier ones are read."""

MAX_HORIZON = 10**18
MAX_HORIZON_BY_RUNS = 10**12
MAX_HORIZON_BY_PULLS = 10**8
MAX_DRAWS = 10**9
MAX_POOL = 2 * 10**6

MAX_PULLS = 10**15
"""In a file of counts, or an allocation's batch. Floats hold every whole number up to 9e15."""


def past_limit(horizon: int, limit: int, engine: str) -> str | None:
    """The obstacle that a horizon limit makes, if it makes one."""
    return f"{engine} is limited to a horizon of {short(limit)}" if horizon > limit else None


def too_many_draws(draws: float, limit: float = MAX_DRAWS) -> str | None:
    if draws <= limit:
        return None
    return f"one simulated run needs about {short(draws)} draws, and the limit is {short(limit)}"


def short(number: float) -> str:
    """A large number as a config would write it, such as 1e12."""
    if 1000 <= number < 10**6:
        return f"{number:,.0f}"
    return f"{number:.3g}".replace("e+0", "e").replace("e+", "e")
