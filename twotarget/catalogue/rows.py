"""What a catalogue's rows must satisfy, and their successes and trials."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twotarget.arrays import Bools, Floats
from twotarget.catalogue.columns import Columns
from twotarget.errors import InputError, quote
from twotarget.limits import MAX_PULLS, short
from twotarget.sheets.numbers import amounts
from twotarget.sheets.sheet import place
from twotarget.sheets.table import Layout, Table


class Requirement(NamedTuple):
    met: Bools
    """For each row."""

    column: str
    cause: str


@dataclass(frozen=True)
class Rows:
    """A table whose first column is of successes or rates. Any second one is of trials."""

    table: Table
    layout: Layout
    given: Columns

    @property
    def has_rates(self) -> bool:
        return amounts not in self.layout.values()

    @property
    def has_trials(self) -> bool:
        return len(self.layout) == 2

    @property
    def exact(self) -> bool:
        return not self.has_trials and self.given.trials_each in (None, math.inf)

    @property
    def outcomes(self) -> Floats:
        """The successes, or the rates."""
        return next(iter(self.table.columns.values()))

    @property
    def trials(self) -> Floats:
        """An exact rate counts as one trial."""
        if self.has_trials:
            return next(reversed(self.table.columns.values()))
        each = np.float64(1 if self.exact else self.given.trials_each)
        return np.broadcast_to(each, len(self.outcomes))

    def check(self, skip_bad_rows: bool, more: list[Requirement]) -> None:
        """Refuse the first bad row, or leave them all out."""
        if self.has_trials:  # With no trials, exports leave a rate blank, or put a dash.
            self.outcomes[(self.trials == 0) & np.isnan(self.outcomes)] = 0
        table, requirements = self.table, [*self._requirements(), *more]
        if skip_bad_rows:
            table.leave_out(~np.logical_and.reduce([r.met for r in requirements]), "bad row")
        else:
            table.require_numbers()
            for requirement in requirements:
                table.require(*requirement)
        if not len(table.rows):
            raise InputError("no row can be read", str(table.path))
        if self.exact and not self.given.trials_each and (perfect := self.outcomes == 1).any():
            spell = self.given.spell
            raise InputError(
                f"a rate of 1 may be one lucky trial; set {spell('trials')} to a column, or to inf "
                "for exact rates, or for a log with one row a trial, "
                f"set {spell('item')} and {spell('trials', '1')}",
                place(table.path, table.rows[perfect.argmax()], next(iter(self.layout))),
            )

    def counts(self) -> tuple[Floats, Floats]:
        """Each row's successes and trials."""
        if self.exact or not self.has_rates:
            return self.outcomes, self.trials
        # A rate becomes the whole count that it was rounded from, wherever there is one.
        successes = self.outcomes * self.trials
        rounding = 0.501 * last_digit(self.outcomes)  # Half a digit, and the error of floats.
        whole = np.abs(successes.round() - successes) / rounding <= self.trials
        return np.rint(successes, out=successes, where=whole), self.trials

    def _requirements(self) -> list[Requirement]:
        """A cell that could not be read is NaN, and so meets none of its column's."""
        columns = self.table.columns
        outcome, *trials = columns
        found = [Requirement(column >= 0, name, "is negative") for name, column in columns.items()]
        for name in trials:
            cause = f"is above the limit of {short(MAX_PULLS)}"
            found.append(Requirement(self.trials <= MAX_PULLS, name, cause))
        if self.has_rates:
            cause = "is above 1; write a percentage with its % sign"
            return [*found, Requirement(self.outcomes <= 1, outcome, cause)]
        most = quote(trials[0]) if trials else f"trials, {self.given.trials_each:g}"
        return [*found, Requirement(self.outcomes <= self.trials, outcome, f"is more than {most}")]


def last_digit(numbers: Floats) -> float:
    """The worth of the last decimal place that any of the numbers uses: 0.01 for 4.25 and 7."""
    numbers = np.unique(numbers)
    for places in range(12):
        numbers = numbers[np.abs(numbers.round(places) - numbers) > 1e-14 * np.abs(numbers)]
        if not len(numbers):
            break
    return 10.0**-places
