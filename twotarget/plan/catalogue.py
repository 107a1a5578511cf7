"""The `catalogue` reservoir: a CSV file with one row for each item."""

import numpy as np

from twotarget.bandit.reservoirs import Reservoir
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.bandit.reservoirs.counts import Counts
from twotarget.config.tables import Reader, counts, decimals, read_table
from twotarget.config.values import File
from twotarget.errors import InputError, located


def catalogue(
    file: File, successes: str | None = None, trials: str | None = None, rate: str | None = None
) -> Reservoir:
    """Items like those in a CSV file, whose columns are successes and trials, or rate."""
    if rate and (successes or trials):
        raise InputError("name the columns of either the counts or the rate, not both")
    wins, pulls = successes or "successes", trials or "trials"
    if wins.casefold() == pulls.casefold():
        raise InputError("successes and trials name the same column")
    layouts: list[dict[str, Reader]] = [] if rate else [{wins: counts, pulls: counts}]
    layouts += [] if successes or trials else [{rate or "rate": decimals}]
    table = read_table(file.path, *layouts)
    for name, column in table.columns.items():
        table.require(column >= 0, name, "is negative")

    if len(table.columns) == 1:
        [(name, rates)] = table.columns.items()
        table.require(rates <= 1, name, "is above 1; write a percentage with its % sign")
        return Discrete(rates, np.ones(len(rates)))
    table.require(table.columns[pulls] <= 1e15, pulls, "is above the limit of 1e15")
    table.require(table.columns[wins] <= table.columns[pulls], wins, f'is more than "{pulls}"')
    with located(str(file.path)):
        return Counts(table.columns[wins], table.columns[pulls])
