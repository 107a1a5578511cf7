"""Time every feature, on small and large inputs, to show where the worst gap is.

python -m benchmarks.features [SECTION ...]
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import twotarget
from benchmarks.goals import CONFIGS
from benchmarks.timing import best, command, main, report
from twotarget.bandit.policies import POLICIES

RESERVOIRS = {
    "beta": "beta(0.8,1.7)",
    "uniform": "uniform(0.1,0.6)",
    "scipy": "scipy(triang,0.6)",
    "discrete": "discrete([0.2,0.7,0.9])",
    "catalogue": {"name": "catalogue", "file": CONFIGS / "synthetic-items.csv"},
}
rng = np.random.default_rng(0)


def seconds(**config):
    return best(partial(twotarget.run, config, jobs=1), 1)


def policies():
    """Seconds for one cell through Python, at n = 300 / 20,000, with 100 runs if simulated"""
    print(f"  {'':30}" + "".join(f"{name:>16}" for name in RESERVOIRS))
    for name, entry in POLICIES.items():
        policy = {"name": "schedule([2,5,11,30,70])" if name == "schedule" else name}
        for method in ("exact", "simulate"):
            cells = []
            for kind, reservoir in RESERVOIRS.items():
                needs = "alpha" in entry.parameters and kind not in ("beta", "scipy")
                timed = partial(seconds, reservoir=reservoir, method=method, replicates=100)
                timed = partial(timed, policy=policy | ({"alpha": 1, "beta": 1} if needs else {}))
                try:  # This also loads any kernel.
                    timed(horizons=[299, 299 if name == "optimal" else 19_999], replicates=1)
                except twotarget.InputError:
                    break
                cells.append(f"{timed(horizons=300):.3f} / {timed(horizons=20_000):.3f}")
            if cells:
                print(f"  {name:20}{method:10}" + "".join(f"{cell:>16}" for cell in cells))


def large():
    """Large inputs through Python"""
    cases = {
        "exact, m = 1000, n = 7e15": {"m": 1000, "horizons": 7e15},
        "exact, m = 1000, n = 9e6": {"m": 1000, "horizons": 9e6},
        "exact k-failure, n = 9e6": {"policy": "k-failure(2)", "horizons": 9e6},
        "exact cbt, n = 9e6": {"policy": "cbt", "horizons": 9e6},
        "exact tuned, n = 9e6": {"policy": "tuned", "horizons": 9e6},
        "exact, 1,000 horizons to 1e18": {"horizons": {"from": 1e3, "to": 1e18, "per_decade": 67}},
        "optimal, n = 30,000": {"policy": "optimal", "horizons": 30_000},
        "1,000 runs, m = 1000, n = 3e8": {"m": 1000, "horizons": 3e8, "method": "simulate"},
        "1,000 runs, n = 1e12": {"horizons": 1e12, "method": "simulate"},
        "1,000 runs of cbt, n = 3e10": {"policy": "cbt", "horizons": 3e10},
        "1,000 runs of tuned, n = 3e10": {"policy": "tuned", "horizons": 3e10},
        "1,000 runs of greedy, n = 3e8": {"policy": "greedy", "horizons": 3e8},
        "1,000 runs of empirical-cbt, n = 3e8": {"policy": "empirical-cbt", "horizons": 3e8},
        "1,000 anytime runs, 100 horizons to 1e8": {
            "policy": "two-target-anytime",
            "horizons": {"from": 1e3, "to": 1e8, "per_decade": 20},
        },
    }
    for name, config in cases.items():
        report(name, seconds(**config), "s")
    for policy in ("two-target", "two-target-anytime", "tuned"):
        agent, rewards = twotarget.agent(policy, 10**6), rng.binomial(1, 0.999, 10**6).tolist()

        def play(agent=agent, rewards=rewards):
            for reward in rewards:
                agent.select()
                agent.update(reward)

        report(f"agent, {policy}, a decision", best(play, 1), "µs")


def _catalogue(path, rows):
    trials = rng.integers(1, 5000, rows)
    pairs = zip(rng.binomial(trials, rng.beta(2, 60, rows)).tolist(), trials.tolist(), strict=True)
    with path.open("w") as file:
        file.write("item,successes,trials\n")
        file.writelines(f"item {i},{s},{t}\n" for i, (s, t) in enumerate(pairs))
    return {"name": "catalogue", "file": path}


def scaling():
    """The time for ten times the input, over the time for the input"""
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "replicates": (
                10**5,
                lambda k: {"horizons": 1e5, "method": "simulate", "replicates": k},
            ),
            "exact cells": (10**3, lambda k: {"horizons": range(10**9, 10**9 + k)}),
            "catalogue rows": (
                10**6,
                lambda k: {
                    "reservoir": _catalogue(Path(folder, "items.csv"), k),
                    "policy": "tuned",
                    "horizons": 1e4,
                },
            ),
        }
        for name, (size, config) in cases.items():
            seconds(**config(size // 100))
            small, big = (seconds(**config(k)) for k in (size, 10 * size))
            report(f"{size:,} {name}", big / small, "×", detail=f"{big:.2f} s, against {small:.2f}")


def commands():
    """Whole commands"""
    with tempfile.TemporaryDirectory() as folder:
        game = {
            "loss": rng.random((30, 30)).tolist(),
            "feedback": rng.integers(3, size=(30, 30)).tolist(),
        }
        Path(folder, "game.yaml").write_text(json.dumps({"game": game}))
        for line in (
            "--help",
            "init",
            "list",
            "run --horizons 1e4 -o -",
            "run --horizons 1e4 --policy thompson --replicates 10 -o -",
            "run configs/figure1.yaml --fresh",
            "plot results/figure1.csv -o figure1.pdf",
            "sweep --m 2..20 --fresh",
            "sweep --m 2..200 --horizons 1e4,1e10,1e14 --fresh",
            "targets --horizons 1e6",
            "targets --horizons 1e6 --policy tuned",
            "targets --horizons 1e10 --policy cbt",
            "classify --game spam -o cells.png",
            "classify game.yaml",
            "classify --game bandit(8)",
            "run --game dynamic-pricing --horizons 1e4 --fresh",
        ):
            elapsed, peak = command("-m", "twotarget", *line.split(), folder=folder, repeats=2)
            report(line, elapsed, "s", detail=f"{peak:.0f} MB")


if __name__ == "__main__":
    main(policies, large, scaling, commands)
