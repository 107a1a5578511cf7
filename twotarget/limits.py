"""How much work may be asked for, and how a message says so."""

MAX_HORIZON = 10**18
MAX_HORIZON_BY_RUNS = 10**12
MAX_HORIZON_BY_PULLS = 10**8
MAX_DRAWS = 10**9


def past_limit(horizon: int, limit: int, engine: str) -> str | None:
    """The obstacle that a horizon limit makes, if it makes one."""
    return f"{engine} is limited to a horizon of {short(limit)}" if horizon > limit else None


def short(number: float) -> str:
    """A large number as a config would write it, such as 1e12."""
    if 1000 <= number < 10**6:
        return f"{number:,.0f}"
    return f"{number:.3g}".replace("e+0", "e").replace("e+", "e")
