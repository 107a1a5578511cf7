"""Which columns of a file hold the counts, from what the user has said of them."""

import math
import re
from dataclasses import dataclass

from twotarget.errors import InputError, Spelling, as_key, quote
from twotarget.limits import MAX_PULLS, short
from twotarget.sheets.numbers import Reader, amounts, counts, decimals, percentages
from twotarget.sheets.sheet import fold
from twotarget.sheets.table import Layout

_PERCENT = re.compile(r"%|\b(percent(age)?|pct)\b")
_NUMBER = re.compile(r"[+-]?\d[\d.,_e+]*|\.?inf")


@dataclass(frozen=True)
class Columns:
    """Headings. Those of successes, trials and rate default to these very words."""

    successes: str | None = None
    trials: str | None = None
    """Or one number for every row."""

    rate: str | None = None
    item: str | None = None
    """Or "row", if each row is an item whatever its name."""

    spell: Spelling = as_key
    """How the user sets these."""

    @property
    def summed(self) -> bool:
        """Whether rows with equal cells in the column `item` are one item."""
        return self.item is not None and fold(self.item) != "row"

    @property
    def trials_each(self) -> float | None:
        """Every row's trials, unless they are in a column. Infinity means exact rates."""
        if self.trials is None or not _NUMBER.fullmatch(self.trials.lower()):
            return None
        if self.trials.lower().endswith("inf"):
            return math.inf
        try:
            number = counts([], ",")(self.trials.replace("_", ""))
        except ValueError as error:
            raise InputError(f"trials: {quote(self.trials)} {error}") from None
        if not 1 <= number <= MAX_PULLS:
            raise InputError(
                f"trials must be a column, a number from 1 to {short(MAX_PULLS)}, or inf"
            )
        return number

    def layouts(self) -> list[Layout]:
        """What the file may have, best first. Each is successes or a rate, and then any trials."""
        each = self.trials_each
        if self.successes and self.rate:
            raise InputError("name the column of either the successes or the rate, not both")
        if self.successes and each == math.inf:
            raise InputError("trials: inf is for rates that are known exactly, not for successes")
        successes, trials = self.successes or "successes", self.trials or "trials"
        if fold(trials) == fold(self.rate or successes):
            first = "rate" if self.rate else "successes"
            raise InputError(f"{first} and trials name the same column")

        rate = self.rate or "rate"
        rates: list[dict[str, Reader]] = [
            {heading: percentages if _PERCENT.search(fold(heading)) else decimals}
            for heading in ([] if self.successes else [rate, f"{rate} %"])
        ]
        outcomes = rates.copy()
        if not self.rate and each != math.inf:
            outcomes.insert(0, {successes: amounts})
        with_trials = [outcome | ({} if each else {trials: counts}) for outcome in outcomes]
        return [*with_trials, *([] if self.trials else rates[::-1])]
