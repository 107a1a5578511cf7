"""From a catalogue's rows to each item's counts."""

import math
from dataclasses import dataclass

import numpy as np

from twotarget.arrays import Bools, Floats
from twotarget.config.sheets import place
from twotarget.config.tables import Table
from twotarget.errors import InputError, quote

MAX_TRIALS = 1e15


@dataclass(frozen=True)
class Rows:
    """A table whose first column is of successes or rates. Any second one is of trials."""

    table: Table
    each: float | None
    """Every row's trials, if the config gives a number."""

    rated: bool

    @property
    def exact(self) -> bool:
        return len(self.table.columns) == 1 and self.each in (None, math.inf)

    def leave_out_totals(self) -> None:
        if self.exact:
            return
        outcome, pulls = self._columns()
        step = _last_digit(outcome)
        if not self.each:
            wins = outcome * pulls if self.rated else outcome
            slack = step * (np.fmax.reduce(pulls) if self.rated else (step < 1) * len(wins))
            self.table.leave_out(_totals((pulls, 0), (wins, slack)), "total")
        elif not self.rated:
            # A match in one column alone may be chance, unless no item could have that count.
            self.table.leave_out(_totals((outcome, 0)) & (outcome > self.each), "total")

    def check(self, skip: bool, summed: bool) -> None:
        table, (outcome, pulls) = self.table, self._columns()
        name, *beside = table.columns
        checks: list[tuple[Bools, str, str]] = [
            (column >= 0, heading, "is negative") for heading, column in table.columns.items()
        ]
        checks += [(pulls <= MAX_TRIALS, other, "is above the limit of 1e15") for other in beside]
        if self.rated:
            checks.append((outcome <= 1, name, "is above 1; write a percentage with its % sign"))
        else:
            most = quote(beside[0]) if beside else f"trials, {self.each:g}"
            checks.append((outcome <= pulls, name, f"is more than {most}"))
        if summed and table.labels is not None:
            checks.append((table.labels != 0, table.label, "the cell is empty"))

        if skip:
            table.leave_out(~np.logical_and.reduce([good for good, _, _ in checks]), "bad row")
        else:
            for check in checks:
                table.require(*check)
        if not len(table.rows):
            raise InputError("no row can be read", str(table.path))
        if self.exact and not self.each and (perfect := table.columns[name] == 1).any():
            raise InputError(
                "a rate of 1 may be one lucky trial; set trials to a column, or to inf for exact "
                "rates, or for a log with one row a trial, set item and trials: 1",
                place(table.path, table.rows[perfect.argmax()], name),
            )

    def counts(self, summed: bool) -> tuple[Floats, Floats]:
        """Each item's successes and trials. An exact rate counts as one trial."""
        wins, pulls = self._columns()
        if self.rated and not self.exact:
            wins = _successes(wins, pulls)
        if summed and self.table.labels is not None:
            order = np.argsort(self.table.labels)
            first = np.append(True, np.diff(self.table.labels[order]) != 0)
            wins = np.add.reduceat(wins[order], np.flatnonzero(first))
            pulls = np.add.reduceat(pulls[order], np.flatnonzero(first))
        elif self.exact:
            return wins, pulls
        # Rounding hides how a fraction was arrived at, such as the order in which it was summed.
        fractions = wins != np.floor(wins)
        wins[fractions] = wins[fractions].round(12 if self.exact else 6)
        return wins, pulls

    def _columns(self) -> tuple[Floats, Floats]:
        outcome, *beside = self.table.columns.values()
        each = 1.0 if self.exact else self.each
        return outcome, beside[0] if beside else np.broadcast_to(np.float64(each), len(outcome))


def _successes(rates: Floats, trials: Floats) -> Floats:
    """The whole counts that the rates were rounded from, wherever there are such counts."""
    step, successes = _last_digit(rates), rates * trials
    near = np.abs(successes.round() - successes) / (0.501 * step) <= trials
    return np.rint(successes, out=successes, where=near)


def _last_digit(numbers: Floats) -> float:
    """The worth of the last decimal place that any of the numbers uses."""
    numbers = np.unique(numbers)
    for places in range(12):
        numbers = numbers[np.abs(numbers.round(places) - numbers) > 1e-14 * np.abs(numbers)]
        if not len(numbers):
            break
    return 10.0**-places


def _totals(*columns: tuple[Floats, float]) -> Bools:
    """The first or last row, and any copies of it, if it is the sum of the others.

    Each column comes with how far rounding may have moved that sum.
    """
    leading = columns[0][0]
    for end in (-1, 0):
        copies = leading == leading[end]
        if np.count_nonzero(leading[~copies] > 0) >= 2 and all(
            _is_sum(column[end], column[~copies], slack) for column, slack in columns
        ):
            return copies
    return np.zeros(len(leading), bool)


def _is_sum(total: float, parts: Floats, slack: float) -> bool:
    known = parts[~np.isnan(parts)]
    unknown = (len(parts) - len(known)) * known.max(initial=0)
    return bool(-slack <= total - known.sum() <= slack + unknown)
