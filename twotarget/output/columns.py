"""The columns of every CSV that twotarget writes. A new format only adds columns at the end."""

from collections.abc import Container

PROBLEMS = (("reservoir",), ("game", "opponent"))
"""A file opens with one of these."""

CELL = ("policy", "m", "horizon", "label")
WORLD = ("supply", "batch")
MEASURES = (
    *("regret", "stderr", "ci_low", "ci_high", "successes", "failure_rate"),
    *("scaled_regret", "limit", "lower_bound", "arms", "q05", "median", "q95"),
)

RESULTS_1 = (*CELL, "method", "replicates", *MEASURES)
RESULTS = (
    *RESULTS_1,
    *WORLD,
    *("successes_low", "successes_high", "best_of", "exponent", "anytime_limit"),
    "told",
)
SAMPLES_1 = (*CELL, "replicate", "regret")
SAMPLES = (*SAMPLES_1, "pseudo_regret", *WORLD)
TARGETS = (*CELL, "failure", "target")
ALLOCATION = ("item", "successes", "trials", "estimate", "low", "high", "chance_best", "pulls")

HEADERS = [",".join(ALLOCATION)] + [
    ",".join([*problem, *names])
    for problem in PROBLEMS
    for names in (RESULTS_1, SAMPLES_1, TARGETS)
]
"""How our files open, in any format."""


def problem_columns(columns: Container[str]) -> list[str]:
    """Those of a table's or a row's columns that say what is played."""
    return next((list(names) for names in PROBLEMS if all(n in columns for n in names)), [])
