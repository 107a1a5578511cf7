"""Time every feature, on small and large inputs, to show where the worst gap is.

python -m benchmarks.features [SECTION ...]
"""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import twotarget
from benchmarks import loops
from benchmarks.goals import CONFIGS, write_catalogue
from benchmarks.timing import best, command, main, report
from twotarget.bandit.jobs import PlayJob
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.reservoirs import beta
from twotarget.bandit.world import World

RESERVOIRS = {
    "beta": "beta(0.8,1.7)",
    "uniform": "uniform(0.1,0.6)",
    "scipy": "scipy(triang,0.6)",
    "discrete": "discrete([0.2,0.7,0.9])",
    "catalogue": {"name": "catalogue", "file": CONFIGS / "synthetic-items.csv"},
}
SLOW_OR_BARE = {"schedule": "schedule([2,5,11,30,70])", "ids": "ids(5)"}
rng = np.random.default_rng(0)


def seconds(**config):
    return best(partial(twotarget.run, config, jobs=1, quiet=True), 1)


def policies():
    """Seconds for one cell through Python, at n = 300 / 20,000, with 100 runs if simulated"""
    print(f"  {'':36}" + "".join(f"{name:>16}" for name in RESERVOIRS))
    for name, entry in POLICIES.items():
        policy = {"name": SLOW_OR_BARE.get(name, name)}
        for method in ("exact", "simulate"):
            cells = []
            for kind, reservoir in RESERVOIRS.items():
                needs = "tail" in entry.asks and kind not in ("beta", "scipy")
                timed = partial(seconds, reservoir=reservoir, method=method, replicates=100)
                timed = partial(timed, policy=policy | ({"alpha": 1, "beta": 1} if needs else {}))
                try:  # This also loads any kernel.
                    timed(horizons=[299, 299 if name == "optimal" else 19_999], replicates=1)
                except twotarget.InputError:
                    break
                cells.append(f"{timed(horizons=300):.3f} / {timed(horizons=20_000):.3f}")
            if cells:
                print(f"  {name:26}{method:10}" + "".join(f"{cell:>16}" for cell in cells))


WORLDS = [{}, {"supply": 37}, {"batch": 60}, {"supply": 700, "batch": 7}]
CALLS = {"schedule": "schedule([0,0,1,1,2,3,5,8,13])"}
PLAYABLE = [CALLS.get(name, name) for name in POLICIES if name not in ("optimal", "bound")]
POOLED = [name for name, entry in POLICIES.items() if entry.pooled]


def each_run(action, budget=0.02):
    """The seconds that a run takes, where `action` plays so many."""
    runs = 1
    while (elapsed := best(partial(action, runs), 1 + (runs == 1))) < budget:
        runs *= 6
    return elapsed / runs


def worlds():
    """A run's speed over a plain compiled loop's, at n = 700 / 30,000. ! marks what is slower"""
    for a, b in ((3, 110), (0.8, 1.7)):
        print(f"  {f'Beta({a}, {b})':27}" + "".join(f"{_named(world):>22}" for world in WORLDS))
        for policy in PLAYABLE:
            cells = [
                " / ".join(_against_loop(policy, beta(a, b), world, n) for n in (700, 30_000))
                for world in WORLDS
            ]
            print(f"  {policy[:25]:27}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


def _named(world):
    return ", ".join(f"{key} {value}" for key, value in world.items()) or "the paper's"


def _against_loop(policy, reservoir, keys, horizon):
    pool = {"arms": 45} if policy in POOLED and "supply" not in keys else {}
    world = World(reservoir, **keys)
    rule = twotarget.agent(policy, horizon, reservoir.key, **keys, **pool).rule
    if policy == "ucb-air":  # Its agent's pool has no end.
        rule = POLICIES[policy].rule(world, horizon, {}, horizon)
    if not (play := loops.plain_run(rule, world, horizon, rng)):
        return "-"
    job = PlayJob(rule, world, reservoir.fitted(), False)
    # numpy's engines move many runs together, so they get the default number.
    least = 1000 if job.block_seconds(horizon)[1] else 16
    ours = each_run(lambda runs: job.sample([horizon], rng, least * runs)) / least
    ratio = each_run(lambda runs: [play() for _ in range(runs)]) / ours
    return f"{ratio:,.{int(ratio < 10)}f}" + "!" * (ratio < 1)


def interfaces():
    """Beta(2, 9) at n = 3,000: seconds for 200 runs by command / by Python; µs for a decision"""
    print(f"  {'':27}" + "".join(f"{_named(world):>22}" for world in WORLDS))
    with tempfile.TemporaryDirectory() as folder:
        for policy in ("ids(10)" if name == "ids" else name for name in PLAYABLE):
            cells = []
            for world in WORLDS:
                config = {"policy": policy, "reservoir": "beta(2,9)", "horizons": 3000, **world}
                config |= {"method": "simulate", "replicates": 200}
                called = best(partial(twotarget.run, config, jobs=1), 2)
                flags = [f"--{key}={value}" for key, value in config.items()]
                whole, _ = command(
                    "-m", "twotarget", "run", "-o-", *flags, folder=folder, repeats=1
                )
                agent = twotarget.agent(policy, 3000, "beta(2,9)", **world)
                decision = _decision(agent, 3000, world.get("batch", 1))
                cells.append(f"{whole:.1f} / {called:.2f}; {1e6 * decision:.1f}")
            print(f"  {policy[:25]:27}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


def _decision(agent, horizon, batch):
    means, draws = rng.beta(2, 9, horizon + 1).tolist(), iter(rng.random(horizon + batch).tolist())
    agent.select()  # This loads any kernel.
    agent.update(0)
    start = time.perf_counter()
    for _ in range(horizon // batch):
        for arm in [agent.select() for _ in range(batch)]:
            agent.update(int(next(draws) < means[arm]), arm)
    return (time.perf_counter() - start) / horizon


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
                    "reservoir": write_catalogue(Path(folder, "items.csv"), k),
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
    main(policies, worlds, interfaces, large, scaling, commands)
