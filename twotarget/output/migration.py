"""Results that were stored in an earlier format, brought up one format at a time."""

import numpy as np
import pandas as pd

from twotarget.output import parameters

# The policies that were built in while format 2 was written. A later policy never belongs here.
_TOLD_THE_RESERVOIR = ("bound", "optimal", "tuned", "tuned-anytime", "gittins")
_TOLD_THE_TAIL = ("two-target", "two-target-anytime", "single-target", "cbt")
_TOLD_NOTHING = ("k-failure", "recalling-run", "learning", "schedule", "empirical-cbt")
_POOLED = ("greedy", "thompson", "ucb", "kl-ucb", "moss", "ucb-f")
_IN_PLACE_OF_THE_TAIL = {"two-target": {"l1", "l2"}, "single-target": {"target"}}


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


def from_format_2(results: pd.DataFrame) -> pd.DataFrame:
    """Format 2 did not record what each policy was told. It stays empty where that is in doubt."""
    if "reservoir" not in results:
        return results
    told = map(_told, results["policy"], results["supply"].notna(), strict=True)
    return results.assign(told=pd.array(list(told), results["told"].dtype))


def _told(policy: str, has_supply: bool) -> str:
    call = parameters.parse(policy, "policy")
    given = call.singles
    if call.name in _TOLD_THE_RESERVOIR:
        return "reservoir"
    if call.name in _POOLED:
        if given.get("prior") == "fitted":
            return "moments"
        # A default pool was sized by the tail, if the reservoir had one.
        return "nothing" if "arms" in given or has_supply else ""
    if call.name == "ucb-air":
        return "tail"
    if has_supply:  # The rest could fall back on the reservoir's moments once the arms ran out.
        return ""
    outright = _IN_PLACE_OF_THE_TAIL.get(call.name)
    if call.name in _TOLD_NOTHING or (outright and outright <= given.keys()):
        return "nothing"
    return "tail" if call.name in _TOLD_THE_TAIL else ""
