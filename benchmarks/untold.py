"""The regret of the policies that are told nothing, beside those that are told the reservoir.

    python -m benchmarks.untold [SECTION ...]
    python -m benchmarks.untold catalogues ITEMS.csv ...

"Kept" is the share of the told policy's gain over random play. ± is a standard error.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import twotarget
from benchmarks.timing import main


class Case(NamedTuple):
    reservoir: object
    horizon: float
    supply: int | None = None
    batch: int = 1
    anytime: bool = False


TUNED_ON = [
    Case("uniform", 1e3),
    Case("uniform", 1e6),
    Case("beta(1,3)", 1e4),
    Case("uniform(0,0.5)", 1e5),
    Case("beta(2,18)", 1e4),
    Case("beta(4,250)", 1e5),
    Case("beta(50,150)", 1e5),
    Case("discrete([0.01,0.05],[9,1])", 1e5),
    Case("uniform", 1e5, anytime=True),
    Case("beta(2,18)", 1e4, anytime=True),
    Case("uniform", 1e3, supply=10),
    Case("uniform", 1e3, supply=100),
    Case("beta(4,250)", 1e4, supply=200),
    Case("beta(2,18)", 1e4, supply=200, batch=500),
    Case("uniform(0,0.5)", 1e4, batch=500),
    Case("beta(2,18)", 1e4, batch=1000),
    Case("beta(2,120)", 2.8e6, supply=60, batch=200_000),
    Case("beta(2,70)", 18_000, supply=120, batch=1500),
    Case("uniform", 3000, batch=10),
    Case("beta(2,30)", 2e4, batch=100),
    Case("beta(1,6)", 6000, batch=2000),
    Case("uniform", 5000, supply=30, batch=250),
]

HELD_OUT = [
    Case("beta(0.5,0.5)", 3000),
    Case("beta(8,2)", 2e4),
    Case("beta(0.4,12)", 3e4),
    Case("uniform(0.3,0.7)", 3e4),
    Case("uniform(0.01,0.04)", 3e5),
    Case("scipy(triang,0.3,loc=0.1,scale=0.5)", 1e4),
    Case("scipy(truncnorm,-3,3,loc=0.2,scale=0.05)", 5e4),
    Case("discrete([0.2,0.4,0.6],[6,3,1])", 5000),
    Case("beta(1,5)", 300),
    Case("beta(3,40)", 5e4, anytime=True),
    Case("uniform(0.1,0.6)", 2e4, anytime=True),
    Case("beta(5,5)", 2000, supply=5),
    Case("beta(1,30)", 5e4, supply=400),
    Case("uniform(0.25,0.75)", 500, supply=10),
    Case("beta(1.5,25)", 3e4, supply=50, batch=3000),
    Case("beta(6,14)", 8000, supply=1000, batch=200),
    Case("uniform(0.02,0.1)", 1e5, batch=5000),
    Case("beta(1,2)", 4000, batch=25),
    Case("beta(3,300)", 5e5, supply=300, batch=25_000),
    Case("beta(2,9)", 1200, supply=40, batch=400),
]

EDGES = [
    Case("beta(2,20000)", 3e6),
    Case("discrete([0,1],[99,1])", 1e4),
    Case("discrete([0,0.5],[50,1])", 3000, batch=10),
    Case("discrete([0.5,1])", 1e5),
    Case("discrete([0.3])", 1e5),
    Case("discrete([0.1,0.12,0.7,0.75],[10,10,1,1])", 1e4),
    Case("discrete([0.05,0.3],[1000,1])", 1e5),
    Case("uniform", 1000, supply=1),
    Case("uniform", 1000, batch=5000),
]


def compare(cases, runs):
    print(f"  {'':62}{'told':>18}{'untold':>18}{'arms':>8}{'kept':>8}")
    for case in cases:
        world = {"reservoir": case.reservoir, "horizons": case.horizon, "batch": case.batch}
        world |= {"supply": case.supply} if case.supply else {}
        suffix = "-anytime" * case.anytime
        told = "gittins" if case.supply or case.batch > 1 else f"tuned{suffix}"
        policies = [told, f"empirical-gittins{suffix}"]
        told, untold = twotarget.run(world, policy=policies, replicates=runs).itertuples()
        # One pull of any policy earns the reservoir's mean.
        [first] = twotarget.run(reservoir=case.reservoir, policy="k-failure", horizons=1).successes
        gain = told.successes - case.horizon * first
        kept = f"{1 - (untold.regret - told.regret) / gain:.1%}" if gain > 1 else "no gain"
        regrets = "".join(f"{_with_error(row):>18}" for row in (told, untold))
        print(f"  {_named(case):62}{regrets}{untold.arms:8,.0f}{kept:>8}", flush=True)


def _with_error(row):
    error = f" ± {row.stderr:,.{int(row.stderr < 10)}f}" if row.method == "simulate" else ""
    return f"{row.regret:,.1f}{error}"


def _named(case):
    reservoir = case.reservoir if isinstance(case.reservoir, str) else case.reservoir["file"].name
    extras = [f"supply {case.supply}"] * bool(case.supply) + ["no horizon"] * case.anytime
    extras += [f"batch {case.batch}"] * (case.batch > 1)
    return ", ".join([reservoir, f"n = {case.horizon:g}", *extras])


def tuned_on():
    """The cases on which its constants were chosen, with 3,000 runs"""
    compare(TUNED_ON, 3000)


def held_out():
    """Cases that had no part in that choice, with 1,000 runs"""
    compare(HELD_OUT, 1000)


def edges():
    """Edges, with 300 runs"""
    compare(EDGES, 300)


def rivals():
    """Against ids and thompson, on uniform at n = 1,000"""
    for supply, rival in ((10, "ids"), (100, "thompson")):
        policies = ["empirical-gittins", rival]
        found = twotarget.run(policy=policies, supply=supply, horizons=1000, replicates=5000)
        rows = (f"{row.policy} {_with_error(row)}" for row in found.itertuples())
        print(f"  {supply} arms:", ", ".join(rows))


def catalogues():
    """Catalogues that the command line names, with 500 runs"""
    files = [Path(name) for name in sys.argv[1:] if name.endswith(".csv")]
    worlds = [{}, {"supply": 200, "batch": 5000}]
    compare([Case({"name": "catalogue", "file": f}, 1e5, **w) for f in files for w in worlds], 500)


if __name__ == "__main__":
    main(tuned_on, held_out, edges, rivals, catalogues)
