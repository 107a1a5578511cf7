"""The leading items of an allocation: each one's estimate and interval, beside its pulls."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from twotarget.output.figures.lettering import literal
from twotarget.output.figures.style import COLOURS, new_figure
from twotarget.output.report import featured

MOST_ITEMS = 40
LONGEST_NAME = 44


def draw(table: pd.DataFrame) -> Figure:
    shown = table.loc[featured(table, MOST_ITEMS)]
    rows, played = np.arange(len(shown)), shown["pulls"].to_numpy() > 0
    with new_figure(figsize=(8, 1.3 + 0.2 * len(shown))) as figure:
        rates, pulls = figure.subplots(1, 2, sharey=True, width_ratios=[5, 2])
        for these, colour in ((played, COLOURS[0]), (~played, "0.6")):
            rates.hlines(rows[these], shown["low"][these], shown["high"][these], color=colour)
            rates.plot(shown["estimate"][these], rows[these], "o", color=colour)
        rates.set_yticks(rows, [literal(name, LONGEST_NAME) for name in shown["item"]])
        rates.set(ylim=(len(shown) - 0.4, -0.6), xlabel="rate of success, with its 95% interval")
        rates.xaxis.set_major_locator(MaxNLocator(5))
        rates.xaxis.set_major_formatter(PercentFormatter(1))

        bars = pulls.barh(rows, shown["pulls"], height=0.6, color=COLOURS[0])
        pulls.bar_label(bars, [f"{count:,}" for count in shown["pulls"]], padding=3, fontsize=8)
        pulls.set(xlim=(0, 1.5 * shown["pulls"].max()), xticks=[], xlabel="pulls in the next batch")
        pulls.grid(False)
        pulls.tick_params(left=False)
        pulls.spines["bottom"].set_visible(False)
        if len(shown) < len(table):
            figure.suptitle(f"The {len(shown)} leading items of {len(table):,}", fontsize=10)
    return figure
