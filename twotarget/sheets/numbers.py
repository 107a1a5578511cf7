"""Numbers in a table's cells, as people and spreadsheets write them."""

import re
from collections.abc import Callable, Sequence

Reader = Callable[[Sequence[str], str], Callable[[str], float]]
"""Given a column's distinct cells and the file's delimiter, the function that reads one cell.

That function raises ValueError at a bad cell, with a cause such as "is not a number".
"""

_FULL_WIDTH = str.maketrans("．，％", ".,%")
_DECIMAL = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:[eE]([+-]?\d{1,2}))?\s*(%?)")
"""Its groups are the digits, the exponent and the percent sign."""

_GROUPED = re.compile(r"([1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2)*\d{3})(?:(?!\2)([.,])(\d+))?")
"""As in 1,200.50: the whole part, its thousands separator, the decimal mark and the decimals."""

_UNCLEAR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""As in 1.200, whose mark may separate thousands or begin decimals."""


def decimals(cells: Sequence[str], delimiter: str) -> Callable[[str], float]:
    """Numbers with a decimal point or comma, or percentages."""
    return _decimal


def percentages(cells: Sequence[str], delimiter: str) -> Callable[[str], float]:
    """Percentages, with or without their sign."""
    return lambda cell: _decimal(cell.rstrip("%％") + "%")


def amounts(cells: Sequence[str], delimiter: str) -> Callable[[str], float]:
    """Counts that may be fractional, as shared conversions are, or a log's true and false."""
    grouping, truth = _grouping(cells, delimiter), {"false": 0.0, "true": 1.0}
    return lambda cell: truth[word] if (word := cell.lower()) in truth else _amount(cell, grouping)


def counts(cells: Sequence[str], delimiter: str) -> Callable[[str], float]:
    """Whole numbers."""
    unclear = filter(_UNCLEAR.fullmatch, cells)
    fractional = {cell[-4]: True for cell in unclear if not cell.endswith("000")}
    grouping = fractional | _grouping(cells, delimiter)

    def count(cell: str) -> float:
        if (value := _amount(cell, grouping)) % 1:
            raise ValueError("is not a whole number")
        return value

    return count


def _decimal(cell: str) -> float:
    if cell.replace(".", "", 1).isdecimal():  # Most cells, and several times quicker.
        return float(cell)
    if not (match := _DECIMAL.fullmatch(cell.translate(_FULL_WIDTH))):
        raise ValueError("is not a number")
    return float(f"{match[1].replace(',', '.')}e{int(match[2] or 0) - 2 * len(match[3])}")


def _grouping(cells: Sequence[str], delimiter: str) -> dict[str, bool]:
    """Whether the point and the comma group thousands, as far as the column shows."""
    marked = [cell for cell in cells if not cell.isdecimal()]
    points, groups = set(), set()
    for cell in marked:
        if _UNCLEAR.fullmatch(cell):
            continue
        if match := _GROUPED.fullmatch(cell):
            groups.add(match[2])
            points.add(match[3])
        elif match := _DECIMAL.fullmatch(cell):
            points.update(match[1])
    for mark, other in (".,", ",."):
        if mark in groups or mark in points:
            return {mark: mark in groups, other: mark not in groups}
    if delimiter == ",":
        # 12.000 stays unclear, since nothing else in such a file need show its language.
        fractional = any("." in cell and not cell.endswith("000") for cell in marked)
        return {",": True, ".": False} if fractional else {",": True}
    # A bare whole number shows that the column is not padded to three decimals.
    return {",": True, ".": True} if len(marked) < len(cells) else {}


def _amount(cell: str, grouping: dict[str, bool]) -> float:
    if cell.isdecimal():
        return float(cell)
    if "%" in cell:
        raise ValueError("is a percentage, not a count")
    if _UNCLEAR.fullmatch(cell):
        if cell[-4] not in grouping:
            raise ValueError("may or may not hold a thousands separator; save it without one")
        if not grouping[cell[-4]]:
            return _decimal(cell)
    if match := _GROUPED.fullmatch(cell):
        return float(f"{match[1].replace(match[2], '')}.{match[4] or 0}")
    return _decimal(cell)
