"""The migration of an agent's state from format 2."""

import math
from collections.abc import Mapping
from typing import Any

from twotarget.bandit.rules.base import Memory, Rule
from twotarget.bandit.rules.player import NEVER
from twotarget.bandit.rules.visits import Visiting
from twotarget.bandit.theory import Tail


def default_pool(horizon: int, tail: Tail | None) -> int:
    """Format 2 did not save a pool's size, and its default followed every tail."""
    return math.ceil(horizon ** (tail.exponent if tail else 0.5) * (1 - 1e-14))


def migrated(state: Mapping[str, Any], rule: Rule) -> Mapping[str, Any]:
    memory = state["memory"]
    if memory is not None:  # Only a rule that visits arms needs to know the latest.
        memory = (
            _visit(memory, state["record"]) if isinstance(rule, Visiting) else {**memory, "arm": 0}
        )
    return {**state, "rng_state": [state["luck"], *state["half_draw"]], "memory": memory}


def _visit(old: Memory, record: Mapping[str, Any]) -> Memory:
    """It held the failures that were still allowed, and one note whose meaning was the rule's."""
    if old["arm"] == -1 and not record["failures"] and not old["patience"]:  # It had not begun.
        old, failures = {**old, "arm": 0}, 0
    else:
        failures = record["failures"][old["arm"]]
    return {
        "arm": old["arm"],
        "over": not old["patience"],
        "failures_due": min(failures + int(old["patience"]), NEVER),
        "time_due": int(old["until"]),
        "first_expiry": int(old["notes"][0]),
        "settled": bool(old["notes"][0]),
    }
