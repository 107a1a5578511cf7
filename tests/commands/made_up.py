"""Results with round numbers, so that a test can state what a figure or table must show."""

import pandas as pd

from twotarget.output.columns import RESULTS


def row(policy, regret, n=100, error=None, **columns):
    """The top is 1 and the asymptotic bound is √n. `error` makes it simulated."""
    simulated = {"method": "simulate", "replicates": 1000}
    simulated |= {"ci_low": regret - (error or 0), "ci_high": regret + (error or 0)}
    return {
        "reservoir": "uniform",
        "policy": policy,
        "horizon": n,
        **(simulated if error else {"method": "exact"}),
        "regret": regret,
        "successes": n - regret,
        "failure_rate": regret / n,
        "scaled_regret": regret / n**0.5,
        "exponent": 0.5,
        "lower_bound": n**0.5,
        "arms": None if policy in ("bound", "optimal") else 7,
        **columns,
    }


def made_up(*rows):
    return pd.DataFrame(rows, dtype=object).reindex(columns=["reservoir", *RESULTS])
