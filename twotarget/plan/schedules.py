"""A schedule, from the file that `twotarget targets` wrote."""

import math
from pathlib import Path

from twotarget.bandit.rules.schedule import Schedule
from twotarget.errors import InputError, quote
from twotarget.sheets.numbers import counts
from twotarget.sheets.sheet import open_sheet, place

CELL = ("reservoir", "policy", "m", "horizon")
"""The columns that say whose schedule a row belongs to. A file need not have them."""


def read_schedule(path: Path) -> Schedule:
    with open_sheet(path, [("failure", "target")]) as sheet:
        rows = [row for chunk in sheet.chunks() for row in chunk.itertuples()]
        owners = [1 + sheet.column(name) for name in CELL if sheet.has(name)]

        def numbers(name: str) -> list[float]:
            column = 1 + sheet.column(name)
            cells = [row[column].strip() for row in rows]
            read, found = counts(cells, sheet.delimiter), []
            for row, cell in zip(rows, cells, strict=True):
                try:
                    found.append(math.inf if cell.lower() == "inf" else read(cell))
                except ValueError as error:
                    raise InputError(f"{quote(cell)} {error}", place(path, row[0], name)) from None
            return found

        tests = dict(zip(numbers("failure"), numbers("target"), strict=True))
    if len(tests) < len(rows) or len({tuple(row[i] for i in owners) for row in rows}) > 1:
        raise InputError("it must hold one schedule, for one policy and horizon", str(path))
    return Schedule(tests)
