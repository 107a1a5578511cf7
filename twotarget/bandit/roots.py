"""Roots and powers of fractions, without rounding or overflow."""

import math
from decimal import Context, Decimal, localcontext
from fractions import Fraction

Real = Fraction | float


def rational(value: float) -> Fraction:
    """The fraction that a user meant by a float: 1/10 for 0.1, and 1/3 for 1/3."""
    simple = Fraction(value).limit_denominator(10**6)
    return simple if float(simple) == value else Fraction(repr(float(value)))


def log(x: Fraction) -> float:
    """ln x, even where x is beyond the range of a float."""
    return math.log(x.numerator) - math.log(x.denominator)


def exp(x: float) -> Fraction:
    """e^x, even where that is beyond the range of a float."""
    twos = round(x / math.log(2)) if abs(x) > 700 else 0
    return Fraction(math.exp(x - twos * math.log(2))) * Fraction(2) ** twos


def power(x: Fraction, exponent: float) -> float:
    """x^exponent, even where x is beyond the range of a float."""
    logarithm = log(x)
    if logarithm * exponent > 700:
        return math.inf
    return float(x) ** exponent if abs(logarithm) < 700 else math.exp(logarithm * exponent)


def floor_root(x: Real, degree: Real, times: int = 1) -> int:
    """⌊times·x^(1/degree)⌋ of the true real number: `int(1000 ** (1/3))` is 9, and this is 10."""
    if x == 0:
        return 0
    x, degree = Fraction(x), Fraction(degree)
    rough = times * power(x, 1 / float(degree))
    if abs(rough - round(rough)) > 1e-12 * rough:
        return math.floor(rough)
    with localcontext(Context(prec=60)):
        base = Decimal(x.numerator) / x.denominator
        root = times * base ** (Decimal(degree.denominator) / degree.numerator)
        return int(root * (1 + Decimal("1e-50")))
