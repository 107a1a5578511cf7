"""The highest of many floats, in a form that the compiler can do many to an instruction.

It will not do that for floats, where NaN and ties make the order of comparisons matter. So each
becomes an integer key that sorts as the float does, with the arm in place of its last few bits.
Floats that differ only in those bits tie, and the first arm wins.
"""

import numpy as np

from twotarget.compiled import inlined

HIGHEST_KEY = 2**63 - 1


def arm_mask(arms: int) -> int:
    """The bits of a key that hold its arm."""
    return (1 << arms.bit_length()) - 1


@inlined
def positive_key(index: float, arm: int, mask: int) -> int:
    """Floats that are not negative already sort as their bits do."""
    return (int(np.float64(index).view(np.int64)) | mask) - arm


@inlined
def any_key(index: float, arm: int, mask: int) -> int:
    """NaN is above every number, so that `is_not_a_number` finds it in the highest key."""
    bits = int(np.float64(index).view(np.int64))
    ordered = HIGHEST_KEY if index != index else bits ^ ((bits >> 63) & HIGHEST_KEY)
    return (ordered | mask) - arm


@inlined
def arm_of(key: int, mask: int) -> int:
    return ~key & mask


@inlined
def is_not_a_number(key: int, mask: int) -> bool:
    return key | mask == HIGHEST_KEY
