"""The speed goals, each against a baseline that is timed in the same run.

    python -m benchmarks.goals [SECTION ...]

twotarget is timed through `twotarget.run(jobs=1)` or as a whole process, and never with the cache.
"""

import os
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import twotarget
from benchmarks import baselines, loops
from benchmarks.timing import best, command, main, report
from twotarget.bandit.reservoirs import beta, uniform
from twotarget.bandit.stopping import indices
from twotarget.bandit.world import World
from twotarget.games.game import spam
from twotarget.games.policies import GAME_POLICIES

CONFIGS = Path(__file__).parents[1] / "configs"
OWN = Path(__file__).with_name("own_policies.py")
RUN = ("-m", "twotarget", "run", "--fresh", "--quiet")
COMPARE = "policy: [two-target, tuned, thompson]\nhorizons: [10, 100, 1e3]"
rng = np.random.default_rng(0)


def seconds(repeats=3, **config):
    return best(partial(twotarget.run, config, jobs=1), repeats)


def per_run(replicates, **config):
    return seconds(replicates=replicates, method="simulate", **config) / replicates


def simulation():
    """Simulated, m = 3, against a compiled pull-by-pull loop"""
    for b, n, goal in ((1, 10**4, 20), (1, 10**6, 250), (1, 10**8, 2500), (2, 10**6, 30)):
        targets = twotarget.agent("two-target", n, f"beta(1,{b})").targets
        runs = 10**8 // n
        plain = (
            best(partial(baselines.two_target, rng, b, n, targets[1], targets[3], 3, runs)) / runs
        )
        ours = per_run(200_000 if n < 10**8 else 20_000, reservoir=f"beta(1,{b})", horizons=n)
        detail = f"{ours * 1e6:.2f} µs a run, against {plain * 1e6:,.0f}"
        report(f"two-target, Beta(1, {b}), n = {n:.0e}", plain / ours, "×", goal, detail=detail)
        if n == 10**4:  # Each call has a horizon of its own, so that it finds no table ready.
            ours = min(per_run(1000, repeats=1, horizons=n + i) for i in range(1, 30))
            detail = f"{ours * 1e6:.2f} ms a call"
            report("the same, for the default 1,000 runs", plain / ours, "×", 8, detail=detail)
        if n == 10**8:  # The loop would take half an hour a run, so it is scaled from this one.
            ours = per_run(1000, repeats=1, horizons=1e12)
            detail = f"{ours * 1e6:.0f} µs a run"
            report("two-target, n = 1e+12", 1e4 * plain / ours, "×", 5 * 10**6, detail=detail)
    plain = best(partial(baselines.anytime, rng, 10**6, 3, 100)) / 100
    ours = per_run(50_000, policy="two-target-anytime", horizons=10**6)
    detail = f"{ours * 1e6:.2f} µs a run, against {plain * 1e6:,.0f}"
    report("anytime, uniform, n = 1e+06", plain / ours, "×", 50, detail=detail)
    for policy, a, b, n, runs, goal in (
        ("tuned", 4, 250, 10**8, 1000, 20),
        ("tuned-anytime", 1, 1, 10**6, 100_000, 10),
    ):
        config = {"policy": policy, "reservoir": f"beta({a},{b})"}
        rule = twotarget.agent(horizon=n, **config).rule
        play = loops.plain_run(rule, World(beta(a, b)), n, rng)
        per_run(2, horizons=1e4, **config)
        plain, ours = best(play, 5), per_run(runs, repeats=1, horizons=n, **config)
        detail = f"{ours * 1e6:,.0f} µs a run with its search, against {plain * 1e6:,.0f}"
        report(f"{policy}, Beta({a}, {b}), n = {n:.0e}", plain / ours, "×", goal, detail=detail)


def solver():
    """The bound, and the searches"""
    for reservoir in ("uniform", "uniform(0,0.5)", "beta(4,250)"):
        timed = partial(seconds, reservoir=reservoir, policy="bound", repeats=2)
        slowest = max(timed(horizons=n) for n in (2e4, 1e6, 1e12))
        report(f"bound on {reservoir}, the slowest of 3 horizons", slowest, "s", at_most=2)
        finding = partial(twotarget.agent, "tuned", reservoir=reservoir)
        slowest = max(best(partial(finding, n), 1) for n in (1e5, 1e6, 1e7, 1e8, 1e10))
        report(f"computing tuned on {reservoir}, the slowest of 5", slowest, "s", at_most=10)
    for reservoir in (beta(1, 1), uniform(0, 0.5)):
        indices.tables(reservoir, 10)
        building = best(partial(indices.tables, reservoir, 10**5), 1)
        report(f"gittins' tables on {reservoir.key}, n = 1e+05", building, "s", at_most=10)


def exact():
    """Exact cells on uniform"""
    for n in (1e4, 1e18):
        report(f"two-target, n = {n:.0e}", 1e3 * seconds(horizons=n), "ms", at_most=20)
    report("cbt, n = 1e+06", seconds(policy="cbt", horizons=1e6), "s")
    report("optimal, n = 1e+04", seconds(policy="optimal", horizons=1e4), "s", at_most=10)
    items = {"name": "catalogue", "file": CONFIGS / "synthetic-items.csv"}
    for n in (1e4, 1e6):
        bound = seconds(policy="bound", reservoir=items, horizons=n, repeats=2)
        report(f"bound on the catalogue, n = {n:.0e}", bound, "s", at_most=2)
    catalogue = seconds(policy="tuned", reservoir=items, horizons=1e5)
    report("tuned on the catalogue, n = 1e+05", catalogue, "s", at_most=60)


def pools():
    """Pool policies on uniform at n = 1e4, against numpy batched over runs"""
    n = 10**4
    for arms in (100, 10, 1000):

        def plain(index, runs, horizon, arms=arms):
            play = partial(baselines.pool, index, rng, rng.random((runs, arms)), horizon)
            return runs * horizon / best(play, 1)

        # The baseline gets the batch size that suits it best.
        ucb = max(plain(baselines.ucb, cells // arms, n) for cells in (8000, 32000))
        play = partial(baselines.thompson, rng, rng.random((8000 // arms, arms)), n)
        thompson = 8000 // arms * n / best(play, 1)
        rivals = {"ucb": (ucb, 15), "kl-ucb": (ucb, 4), "thompson": (thompson, 4)}
        for policy in ("ucb", "kl-ucb", "thompson", "ucb-f", "greedy"):
            runs = 100 if policy == "thompson" else 1000
            ours = n / per_run(runs, policy=f"{policy}(arms={arms})", horizons=n)
            baseline, goal = rivals.get(policy, (ucb, None))
            detail = f"{ours / 1e6:.3g} million pulls a second, against {baseline / 1e6:.3g}"
            goal = goal if arms == 100 or (policy, arms) == ("kl-ucb", 10) else None
            report(f"{policy}, {arms} arms", ours / baseline, "×", goal, detail=detail)


def worlds():
    """100 uniform arms at n = 1e4: a finite supply, and batches of 100"""
    n = 10**4
    for policy, runs in (("ucb", 2000), ("thompson", 200), ("greedy", 5000)):
        pooled = per_run(runs, policy=f"{policy}(arms=100)", horizons=n)
        finite = per_run(runs, policy=policy, supply=100, horizons=n)
        report(f"{policy}, the cost with a supply over that with a pool", finite / pooled, "×")
    for policy, play, runs in (
        ("ucb", partial(baselines.pool, baselines.ucb), 320),
        ("thompson", baselines.thompson, 10),
    ):
        plain = best(partial(play, rng, rng.random((runs, 100)), n, batch=100), 1) / runs
        ours = per_run(400, policy=policy, supply=100, batch=100, horizons=n)
        detail = f"{ours * 1e3:.2f} ms a run, against {plain * 1e3:.1f}"
        report(f"{policy} in batches, against numpy", plain / ours, "×", 3, detail=detail)
    for reservoir in ("uniform", "beta(2,18)"):
        for batch in (1, 100):
            world = {"reservoir": reservoir, "supply": 100, "batch": batch, "horizons": n}
            thompson = per_run(200, policy="thompson", **world)
            # The difference leaves out the search, which is done once.
            _, few, many = (
                seconds(1, policy="gittins", replicates=k, **world) for k in (2, 10, 3010)
            )
            name = f"gittins against thompson, {reservoir}, batch {batch}"
            report(name, thompson / ((many - few) / 3000), "×", 1)


def untold():
    """empirical-gittins against thompson on 300 arms, run for run"""
    for reservoir in ("uniform", "uniform(0,0.5)", "beta(4,250)", "beta(2,18)"):
        for n, runs, goal in ((10**4, (200, 50), 0.33), (10**6, (30, 2), 10)):
            ours, theirs = (
                per_run(k, policy=policy, reservoir=reservoir, horizons=n, repeats=2)
                for policy, k in zip(("empirical-gittins", "thompson(300)"), runs, strict=True)
            )
            detail = f"{ours * 1e3:.1f} ms a run, against {theirs * 1e3:.1f}"
            report(f"{reservoir}, n = {n:.0e}", theirs / ours, "×", goal, detail=detail)


def own_policies():
    """A user's policies, the quick way against the plain way"""
    for quick, plain, n, runs, goal in (
        ("ucb-index(100)", "ucb-class(100)", 10**4, (500, 10), 30),
        ("shrunk-selector(10)", "shrunk-class(10)", 10**4, (500, 10), 20),
        ("shrunk-selector(100)", "shrunk-class(100)", 10**4, (200, 10), 20),
        ("by-streak", "by-update", 10**6, (300, 5), 50),
    ):
        twotarget.agent(quick, n, plugin=OWN)
        ours, theirs = (
            per_run(k, policy=p, horizons=n) for p, k in zip((quick, plain), runs, strict=True)
        )
        detail = f"{ours * 1e3:.2f} ms a run, against {theirs * 1e3:.1f}"
        report(f"{quick} against {plain}, n = {n:.0e}", theirs / ours, "×", goal, detail=detail)


def tuning():
    """best: true on 40 settings, at n = 3,000"""
    grid = {"name": "ucb", "c": [0.01, 0.03, 0.1, 0.3, 0.5, 1, 2, 4], "arms": [10, 20, 40, 80, 160]}
    whole, raced = (seconds(2, policy=grid | {"best": x}, horizons=3000) for x in (False, True))
    detail = f"{raced:.2f} s, against {whole:.2f}"
    report("its share of running them all", raced / whole, "×", at_most=0.25, detail=detail)


def catalogues():
    """Catalogues of counts"""
    with tempfile.TemporaryDirectory() as folder:
        items = write_catalogue(Path(folder, "items.csv"), 5000)
        fitting = best(partial(twotarget.agent, "k-failure", reservoir=items))
        report("reading and fitting 5,000 items", fitting, "s", at_most=2)
        write_catalogue(Path(folder, "items.csv"), 10**7)
        flags = "--reservoir catalogue(items.csv) --policy tuned --horizons 1e5 --jobs 1"
        elapsed, peak = command(*RUN, *flags.split(), folder=folder, repeats=1)
        report("a whole run on 10 million rows", elapsed, "s", at_most=20)
        report("its peak memory", peak, "MB", at_most=1000)


def write_catalogue(path, rows):
    trials = rng.integers(1, 5000, rows)
    pairs = zip(rng.binomial(trials, rng.beta(2, 60, rows)).tolist(), trials.tolist(), strict=True)
    with path.open("w") as file:
        file.write("item,successes,trials\n")
        file.writelines(f"item {i},{s},{t}\n" for i, (s, t) in enumerate(pairs))
    return {"name": "catalogue", "file": path}


def games():
    """Spam filtering at n = 1e4, against numpy batched over 256 runs"""
    n, opponent = 10**4, [0.2, 0.8]
    cases = (
        ("1/3", "neighbourhood-watch"),
        ("1/2", "neighbourhood-watch"),
        ("1", "exponential-weights"),
    )
    for cost, policy in cases:
        player = GAME_POLICIES[policy].factory(spam(Fraction(cost)), n)
        play = getattr(baselines, policy.replace("-", "_"))
        plain = 256 * n / best(partial(play, rng, player, opponent, n, 256))
        ours = n / per_run(2000, game=f"spam({cost})", policy=policy, opponent=opponent, horizons=n)
        detail = f"{ours / 1e6:.3g} million rounds a second, against {plain / 1e6:.3g}"
        report(f"{policy}, cost {cost}", ours / plain, "×", 5, detail=detail)


def processes():
    """Whole processes"""
    with tempfile.TemporaryDirectory() as folder:
        timed = partial(command, folder=folder)
        imports, _ = timed("-c", "import pandas, scipy.special, matplotlib.pyplot")
        figure, peak = timed(*RUN, str(CONFIGS / "figure1.yaml"))
        detail = f"{figure:.2f} s, against {imports:.2f}"
        report(
            "Figure 1, over importing its libraries",
            figure / imports,
            "×",
            at_most=3,
            detail=detail,
        )
        report("Figure 1, peak memory", peak, "MB", at_most=500)
        for name, flags in (
            ("simulating n = 1e12", "--horizons 1e12 --method simulate"),
            ("10 million runs", "--horizons 1e4 --method simulate --replicates 1e7"),
            ("exact k-failure at n = 1e7", "--policy k-failure --horizons 1e7"),
        ):
            _, peak = timed(*RUN, *flags.split(), "--jobs", "1", repeats=1)
            report(f"{name}, peak memory", peak, "MB", at_most=500)
        Path(folder, "compare.yaml").write_text(COMPARE)
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, "kernels"))):
            cold, warm = (timed(*RUN, "compare.yaml", repeats=k)[0] for k in (1, 3))
        detail = f"{cold:.1f} s, against {warm:.1f}"
        report(
            "the README's compare.yaml, cold over warm", cold / warm, "×", at_most=3, detail=detail
        )
        report("--help", timed("-m", "twotarget", "--help")[0], "s", at_most=0.2)


def cores():
    """Two processes against one, on a single cell"""
    cell = ("--horizons", "1e8", "--method", "simulate", "--no-plot")
    each = per_run(20_000, horizons=1e8)
    with tempfile.TemporaryDirectory() as folder:
        for length, goal, repeats in ((20, 1.7, 1), (0.7, None, 5)):
            flags = (*RUN, *cell, "--replicates", str(round(length / each)))
            one, two = (
                command(*flags, "--jobs", j, folder=folder, repeats=repeats)[0] for j in "12"
            )
            report(
                f"a {one:.0f} s job", one / two, "×", goal, detail=f"{two:.2f} s, against {one:.2f}"
            )


if __name__ == "__main__":
    main(
        simulation,
        exact,
        solver,
        pools,
        worlds,
        untold,
        own_policies,
        tuning,
        catalogues,
        games,
        processes,
        cores,
    )
