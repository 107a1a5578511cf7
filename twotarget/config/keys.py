"""The config's keys, each of which is also a flag. `--help` reads this, so it imports little."""

from typing import Literal, get_args

Plot = Literal["regret", "failure_rate", "scaled_regret", "excess", "successes", "arms"]

KEYS = {
    "reservoir": "uniform, beta(1,2), or several with commas between.",
    "game": "A partial-monitoring game, such as spam(cost=1/3).",
    "opponent": "A game's outcome probabilities, or worst.",
    "policy": "two-target, k-failure(k=3), or several.",
    "horizons": "Numbers of pulls, such as 1e3,1e4.",
    "m": "The failure at which the second target applies: 3, 2,5,10 or 2..20.",
    "supply": "How many arms exist: a number, several, or all. Default: endless.",
    "batch": "Pulls between one batch of results and the next. Default: 1.",
    "method": "auto, exact, simulate, or several.",
    "replicates": "Runs for each simulated cell.",
    "precision": "Run until the 95% half-width is this share of the regret.",
    "seed": "Any integer.",
    "plot": f"What the figure shows: {', '.join(get_args(Plot))}.",
    "x": "What the figure's x axis is: horizon, policy, reservoir or any parameter.",
}
SINGLE = ("replicates", "precision", "seed", "plot", "x")
"""The keys that take one value, never a list."""
