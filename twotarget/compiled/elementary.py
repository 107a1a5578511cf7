"""exp and log in plain arithmetic, which the compiler can do many to an instruction.

`math.exp` and `math.log` are calls into the C library, one number at a time. These are several
times as fast in a loop, and right to 1e-10.
"""

import math

import numpy as np

from twotarget.compiled import inlined

LN_2 = math.log(2)
MANTISSA_BITS, BIAS = 52, 1023
ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))

LEAST_POWER = -300.0
"""Anything lower is taken to be this, so that a product of two results is still not 0."""


@inlined
def exp(x: float) -> float:
    """2^k·e^r, for a whole k and a small r, by Taylor's series. x must be below 709."""
    x = max(x, LEAST_POWER)
    k = np.rint(x * (1 / LN_2))
    r = x - k * LN_2
    series = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * series))))
    return series * np.int64((np.int64(np.int32(k)) + BIAS) << MANTISSA_BITS).view(np.float64)


@inlined
def log(x: float) -> float:
    """k·ln 2 + ln m, for an m between √½ and √2, by the series of artanh. x must be positive."""
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF_BITS) >> MANTISSA_BITS
    m = np.int64(bits - (k << MANTISSA_BITS)).view(np.float64)
    z = (m - 1) / (m + 1)
    y = z * z
    series = 2 + y * (2 / 3 + y * (2 / 5 + y * (2 / 7 + y * (2 / 9 + y * (2 / 11)))))
    return np.int32(k) * LN_2 + z * series
