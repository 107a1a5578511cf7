"""`gittins` against every other built-in policy at its best setting, on finite supplies.

python -m benchmarks.rivals
"""

import numpy as np

import twotarget

RESERVOIRS = ["uniform", "beta(4,250)"]
SUPPLIES = [2, 10, 100, 1000]
RUNS = {100: 8000, 1000: 3000, 10_000: 600, 100_000: 160}
SCALES = [0.0003, 0.003, 0.03, 0.3]


def rivals(supply, horizon):
    sizes = [size for size in (3, 10, 30, 100, 300) if size < supply and size**2 < 30 * horizon]
    pool = {"arms": [*sizes, supply]}
    entries = [
        {"name": "greedy", **pool},
        {"name": "moss", **pool},
        {"name": "thompson", **pool, "prior": ["flat", "fitted"]},
        {"name": "kl-ucb", **pool, "c": [0.03, 0.1, 0.3, 1]},
        {"name": "ucb", **pool, "c": SCALES},
        {"name": "ucb-f", **pool, "c": SCALES},
        {"name": "ucb-air", "c": SCALES},
        {"name": "two-target", "m": [2, 3, 5, 9, 20]},
    ]
    tuned = [e | {"best": any(isinstance(x, list) and x[1:] for x in e.values())} for e in entries]
    others = "tuned tuned-anytime cbt empirical-cbt single-target recalling-run learning"
    return [*tuned, *others.split(), "k-failure", "two-target-anytime"]


if __name__ == "__main__":
    print("The closest rival's regret less that of gittins, in standard errors. ! is below −3")
    for horizon, runs in RUNS.items():
        for supply in SUPPLIES:
            config = {"reservoir": RESERVOIRS, "supply": supply, "horizons": horizon}
            table = twotarget.run(
                config, policy=["gittins", *rivals(supply, horizon)], replicates=runs
            )
            for reservoir, rows in table.groupby("reservoir", sort=False):
                ours, others = rows.iloc[0], rows[1:]
                lead = (others.regret - ours.regret) / np.hypot(others.stderr, ours.stderr)
                rival = others.loc[lead.idxmin()]
                cell = f"{reservoir:12} n = {horizon:<7} supply {supply:<5}"
                regrets = f"{ours.regret:10.4g} against{rival.regret:10.4g} {lead.min():+6.1f}"
                print(
                    f"  {cell}{regrets}{'!' if lead.min() < -3 else ' '} {rival.policy}", flush=True
                )
