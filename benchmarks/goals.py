"""The speed goals, each against a baseline that is timed in the same run.

    python -m benchmarks.goals [SECTION ...]

twotarget is timed through `twotarget.run(jobs=1)` or as a whole process, and never with the cache.
"""

import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import twotarget
from benchmarks import baselines
from benchmarks.timing import best, command, main, report
from twotarget.games.game import spam
from twotarget.games.policies import GAME_POLICIES

CONFIGS = Path(__file__).parents[1] / "configs"
RUN = ("-m", "twotarget", "run", "--fresh", "--quiet")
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
    plain = best(partial(baselines.anytime, rng, 10**6, 3, 100)) / 100
    ours = per_run(50_000, policy="two-target-anytime", horizons=10**6)
    detail = f"{ours * 1e6:.2f} µs a run, against {plain * 1e6:,.0f}"
    report("anytime, uniform, n = 1e+06", plain / ours, "×", 50, detail=detail)


def exact():
    """Exact cells on uniform"""
    for n in (1e4, 1e18):
        report(f"two-target, n = {n:.0e}", 1e3 * seconds(horizons=n), "ms", at_most=20)
    report("cbt, n = 1e+06", seconds(policy="cbt", horizons=1e6), "s")
    report("optimal, n = 1e+04", seconds(policy="optimal", horizons=1e4), "s", at_most=10)
    for n, goal in ((1e6, 10), (1e8, 60)):
        computing = best(partial(twotarget.agent, "tuned", n), 2)
        report(f"computing tuned, n = {n:.0e}", computing, "s", at_most=goal)
    items = {"name": "catalogue", "file": CONFIGS / "synthetic-items.csv"}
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
        thompson = plain(baselines.thompson, 8000 // arms, n)
        rivals = {"ucb": (ucb, 15), "kl-ucb": (ucb, 4), "thompson": (thompson, 4)}
        for policy in ("ucb", "kl-ucb", "thompson", "ucb-f", "greedy"):
            runs = 100 if policy == "thompson" else 1000
            ours = n / per_run(runs, policy=f"{policy}(arms={arms})", horizons=n)
            baseline, goal = rivals.get(policy, (ucb, None))
            detail = f"{ours / 1e6:.3g} million pulls a second, against {baseline / 1e6:.3g}"
            goal = goal if arms == 100 else None
            report(f"{policy}, {arms} arms", ours / baseline, "×", goal, detail=detail)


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
    main(simulation, exact, pools, games, processes, cores)
