"""Results that were stored in format 1, as format 2."""

import numpy as np
import pandas as pd


def from_format_1(results: pd.DataFrame, problem: list[str]) -> pd.DataFrame:
    """Format 1 had no worlds, ranges or winners, and left two constants to be worked out."""
    n = results["horizon"].astype(float)
    telling = (n > 1) & (results["scaled_regret"] > 0)
    scale = results["regret"].where(telling) / results["scaled_regret"]
    exponents = (np.log(scale) / np.log(n)).groupby([results[name] for name in problem])
    exponent = exponents.transform("median").round(12)
    # C·e^(−e), where the lower bound is C·n^e. This was the only anytime policy.
    limit = results["lower_bound"] / (exponent * n) ** exponent
    anytime = results["policy"] == "two-target-anytime"
    return results.assign(exponent=exponent, anytime_limit=limit.where(anytime))
