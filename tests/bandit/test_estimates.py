"""A simulated row is possible, and its interval holds the truth, however odd the reservoir."""

import numpy as np
import pandas as pd
import pytest

from tests.support import assert_mean, assert_row, cli, rows_of

RARE = "discrete([0.001,0.5],[10000,1])"


@pytest.mark.parametrize("world", [{}, {"supply": 10}], ids=str)
@pytest.mark.parametrize("replicates", [1, 3, 30, 1000])
def test_few_successes_are_never_negative(world, replicates):
    config = {"reservoir": "beta(0.01,30)", "horizons": 100, "replicates": replicates, **world}
    rows = [row for seed in range(10) for row in rows_of(policy="ucb", seed=seed, **config)]
    for row in rows:
        assert row.successes >= 0
        assert not (row.ci_low < 0 or row.ci_high > (row.regret + row.successes) * (1 + 1e-12))
    if replicates == 1000:  # So short a run of ucb is nearly random play, which earns 0.0333.
        assert all(0.02 < row.successes < 0.06 for row in rows)


@pytest.mark.parametrize("policy", ["thompson", "ucb", "greedy", "k-failure", "empirical-cbt"])
def test_an_interval_allows_for_good_arms_that_no_run_met(policy):
    config = {"reservoir": RARE, "policy": policy, "horizons": 100, "method": "simulate"}
    [truth] = rows_of(**config, replicates=200_000, seed=-1)
    rows = [row for seed in range(40) for row in rows_of(**config, replicates=200, seed=seed)]
    assert sum(row.ci_low <= truth.regret <= row.ci_high for row in rows) >= 36
    assert max(row.stderr for row in rows) < 1


def test_an_interval_allows_for_bad_arms_that_no_run_met():
    exact, simulated = rows_of(
        reservoir="discrete([0.1,0.5],[1,1e6])",
        policy="schedule(0)",
        horizons=100,
        method="exact,simulate",
    )
    assert simulated.regret < exact.regret < simulated.ci_high < 0.01


def test_a_pool_that_is_worse_than_any_sampled_is_computed():
    """One pool in 19,683 holds only the arm of 0.1, and nearly all the regret is there."""
    config = {"reservoir": "discrete([0.1,0.99999,1])", "policy": "greedy(9)", "horizons": 1e7}
    [truth], [row] = rows_of(**config, replicates=400_000), rows_of(**config, seed=1)
    assert truth.regret > 0.9e7 / 3**9
    assert_row(row, truth.regret, truth.stderr)
    assert row.stderr < 0.02 * row.regret


def test_runs_that_are_all_alike_have_no_error():
    world = {"reservoir": "discrete([0.1,0.7,0.3])", "supply": "all", "horizons": 3}
    [row] = rows_of(**world, policy="ucb")
    assert (row.regret, row.stderr) == (pytest.approx(1), 0)


@pytest.mark.parametrize(
    ("flags", "most"),
    [
        ("--reservoir beta(2,18) --policy thompson(1000) --horizons 1000", 1.05),
        ("--reservoir beta(2,18) --policy ucb(5000) --horizons 300", 1.05),
        ("--reservoir beta(2,18) --policy k-failure --supply 900 --horizons 300", 1.05),
        ("--policy ucb(3,c=0.3) --horizons 3000", 0.2),
    ],
)
def test_the_best_arms_law_takes_noise_away_and_never_adds_much(flags, most):
    cli(f"run {flags} --replicates 400 --samples s.csv --no-plot")
    [row], own = pd.read_csv("results/run.csv").itertuples(), pd.read_csv("s.csv").pseudo_regret
    assert row.stderr < most * own.sem()
    assert_mean(own, row.regret, row.stderr)


def test_samples_hold_each_runs_own_pseudo_regret():
    flags = "--policy thompson(10) --supply 1000 --horizons 5000 --replicates 200"
    cli(f"run {flags} --samples s.csv --no-plot")
    runs = pd.read_csv("s.csv")
    # They differ only by the luck of the rewards, whose variance is at most n/4.
    assert (runs.regret - runs.pseudo_regret).std() < np.sqrt(5000 / 4) < runs.regret.std() / 5
