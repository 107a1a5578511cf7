"""Whole campaigns through `twotarget.allocate`, with one call a day.

    python -m benchmarks.campaigns [SECTION ...]
    python -m benchmarks.campaigns doubt ITEMS.csv ...

Regret is against the best item that there is on each day. ± is a standard error.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import twotarget
from benchmarks.timing import best, command, main, report

LATE_DAY = 5


class Plan(NamedTuple):
    items: int
    days: int
    pulls: int


SMALL, LARGE = Plan(120, 12, 1500), Plan(60, 14, 200_000)


def by_allocate(counts, pulls, remaining, rng):
    return twotarget.allocate(counts, pulls, remaining).set_index("item").pulls[counts.item].values


def by_thompson(counts, pulls, remaining, rng):
    """Flat priors. Past 3,000 pulls, each draw stands for an equal share of the batch."""
    draws = min(pulls, 3000)
    means = rng.beta(
        1 + counts.successes, 1 + counts.trials - counts.successes, (draws, len(counts))
    )
    return np.bincount(means.argmax(axis=1), minlength=len(counts)) * pulls // draws


def campaign(rule, rates, plan, rng, uneven=False, late=False):
    """The regret, the last day's pulls and the final counts. A late item is the last of `rates`."""
    successes, trials = np.zeros((2, len(rates)), int)
    names, regret = np.array([f"item {i}" for i in range(len(rates))]), 0
    for day in range(1, plan.days + 1):
        live = slice(len(rates) - (late and day < LATE_DAY))
        counts = pd.DataFrame({"item": names, "successes": successes, "trials": trials})[live]
        pulls = rule(counts, plan.pulls, plan.pulls * (plan.days - day + 1), rng)
        if uneven:
            pulls = np.rint(pulls * rng.uniform(0.8, 1.1, len(pulls))).astype(int)
        successes[live] += rng.binomial(pulls, rates[live])
        trials[live] += pulls
        regret += pulls @ (rates[live].max() - rates[live])
    return regret, pulls, pd.DataFrame({"item": names, "successes": successes, "trials": trials})


def _mean(values):
    return f"{np.mean(values):,.0f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.0f}"


def regret(runs=200):
    """Against flat Thompson sampling, on the same items"""
    for plan, b, goal in ((SMALL, 70, 0.5), (LARGE, 120, 1)):
        for uneven in (False, True):
            regrets = {by_allocate: [], by_thompson: []}
            for run in range(runs):
                for rule, found in regrets.items():
                    rng = np.random.default_rng(run)
                    found.append(campaign(rule, rng.beta(2, b, plan.items), plan, rng, uneven)[0])
            ours, theirs = regrets.values()
            name = f"{plan.items} items, {plan.days} × {plan.pulls:,}" + ", 80 to 110%" * uneven
            detail = f"{_mean(ours)}, against {_mean(theirs)}"
            report(name, np.mean(ours) / np.mean(theirs), "×", at_most=goal, detail=detail)


def latecomers(runs=100):
    """An item that arrives on day 5: how often it has most of the last batch"""
    for plan, b in ((SMALL, 70), (LARGE, 120)):
        for name, better in (
            ("5 × the mean", lambda r: 5 * r.mean()),
            ("2 × the best", lambda r: 2 * r.max()),
        ):
            found = 0
            for run in range(runs):
                rates = (rng := np.random.default_rng(run)).beta(2, b, plan.items)
                rates = np.append(rates, better(rates))
                _, pulls, _ = campaign(by_allocate, rates, plan, rng, uneven=True, late=True)
                found += pulls[-1] > pulls.sum() / 2
            report(f"{plan.items} items, and one with {name}", 100 * found / runs, "%")


LAWS = {
    "Beta(2, 70)": lambda rng, size: rng.beta(2, 70, size),
    "uniform(0.2, 0.6)": lambda rng, size: rng.uniform(0.2, 0.6, size),
    "0.01·e^N(0, 0.8²)": lambda rng, size: np.minimum(0.01 * rng.lognormal(0, 0.8, size), 1),
    "two humps": lambda rng, size: rng.beta(40, np.where(rng.random(size) < 0.85, 3960, 760)),
    "Beta(200, 3800)": lambda rng, size: rng.beta(200, 3800, size),
}


def doubt(runs=150):
    """At the end: intervals that cover the truth; the leader's do; its chance_best; it is best"""
    laws = dict(LAWS)
    for file in (Path(name) for name in sys.argv[1:] if name.endswith(".csv")):
        raw = pd.read_csv(file).eval("successes / trials").to_numpy()
        laws[file.name] = lambda rng, size, raw=raw: rng.choice(raw, size, replace=False)
    for name, law in laws.items():
        for plan in (SMALL, LARGE, Plan(5, 7, 1000)):
            found = []
            for run in range(runs):
                rates = law(rng := np.random.default_rng(run), plan.items)
                *_, counts = campaign(by_allocate, rates, plan, rng, uneven=True)
                table = twotarget.allocate(counts, plan.pulls)
                truth = pd.Series(rates, counts.item)[table.item].to_numpy()
                covered = (table.low <= truth) & (truth <= table.high)
                is_best = truth[0] == rates.max()
                found.append([covered.mean(), covered[0], table.chance_best[0], is_best])
            shares = "".join(f"{share:8.0%}" for share in np.mean(found, axis=0))
            print(
                f"  {name:22}{plan.items:4} items, {plan.days:2} × {plan.pulls:<8,}{shares}",
                flush=True,
            )


def speed():
    """Items with up to 5,000 trials each, and a first day"""
    rng = np.random.default_rng(0)
    twotarget.allocate(None, 10, add=["a"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "items.csv")
        for items, most in ((100, 5000), (10**4, 5000), (10**4, 0), (10**5, 5000), (10**6, 5000)):
            trials = rng.integers(0, most + 1, items)
            counts = {"successes": rng.binomial(trials, rng.beta(2, 70, items)), "trials": trials}
            pd.DataFrame(counts, [f"ad {i}" for i in range(items)]).to_csv(path, index_label="item")
            for pulls in (10**4, 10**12):
                name = f"{items:,} {'items' if most else 'new items'}, {pulls:.0e} pulls"
                called = best(partial(twotarget.allocate, path, pulls), 1)
                line = "-m", "twotarget", "allocate", "items.csv", f"--pulls={pulls}"
                whole, peak = command(*line, folder=folder, repeats=1)
                detail = f"{whole:.1f} s and {peak:.0f} MB as a command"
                report(name, called, "s", at_most=2 if items == 10**4 else None, detail=detail)


if __name__ == "__main__":
    main(regret, latecomers, doubt, speed)
