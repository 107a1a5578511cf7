"""`tuned` and its yardstick, `optimal`."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twotarget
from tests.support import ROOT, arms_played, assert_row, by_engine, table
from twotarget.bandit.policies import optimal
from twotarget.bandit.reservoirs import beta, discrete, uniform
from twotarget.bandit.rules.effort import outlook
from twotarget.bandit.world import World

ITEMS = {"name": "catalogue", "file": ROOT / "configs" / "synthetic-items.csv"}


def regrets(**config):
    return twotarget.run(config, jobs=1).groupby(["policy", "horizon"]).regret.min()


@pytest.mark.parametrize(
    "reservoir",
    [beta(0.5, 3), uniform(0.1, 0.5), discrete([0, 0.4, 1]), discrete([0, 1]), discrete([0.3])],
)
def test_optimal_is_the_plain_recursion(reservoir, monkeypatch):
    monkeypatch.setattr(optimal, "BLOCK", 8)  # So that a short horizon spans several blocks.
    nodes = reservoir.nodes(45, 45)

    @cache
    def fails(s, f):
        joint = nodes.log_joint(s, f)
        return np.average(np.exp(nodes.log_failure), weights=np.exp(joint - joint.max()))

    @cache
    def value(k, s, f):
        if not k:
            return 0
        q = fails(s, f)
        stay = q * (1 + value(k - 1, s, f + 1)) + (1 - q) * value(k - 1, s + 1, f)
        return min(stay, value(k, 0, 0)) if s or f else stay

    expected = [value(k, 0, 0) - k * (1 - reservoir.top) for k in range(46)]
    assert optimal.least_regrets(reservoir, 45)[:46] == pytest.approx(
        expected, rel=1e-10, abs=1e-12
    )


@settings(max_examples=15)
@given(st.floats(0.1, 20), st.floats(0.1, 20), st.integers(100, 3000))
def test_tuned_is_near_optimal_and_beats_the_published_policies(a, b, horizon):
    policies = ["optimal", "tuned", "cbt", "two-target"]
    found = regrets(reservoir=f"beta({a},{b})", policy=policies, m="2..12", horizons=horizon)
    least, tuned, *published = (found[policy, horizon] for policy in policies)
    assert least * (1 - 1e-9) <= tuned <= 1.01 * least
    assert tuned <= min(published)


@pytest.mark.parametrize("reservoir", ["uniform", "beta(1,2)", "uniform(0,0.5)", ITEMS], ids=str)
def test_tuned_is_within_one_percent_of_optimal(reservoir):
    found = regrets(
        reservoir=reservoir, policy="optimal,tuned", horizons=[1, 2, 10, 100, 1500, 5000]
    )
    assert (found["tuned"] / found["optimal"]).between(1 - 1e-9, 1.01).all()


@pytest.mark.parametrize(
    ("reservoir", "horizon", "goal"), [("uniform", 1e6, 1475), ("beta(1,2)", 1e5, 3297)]
)
def test_the_headline_figures(reservoir, horizon, goal):
    exact, simulated = twotarget.run(
        reservoir=reservoir,
        policy="tuned",
        horizons=horizon,
        method="exact,simulate",
        replicates=30_000,
        jobs=1,
    ).itertuples()
    assert exact.regret <= goal
    assert_row(simulated, exact.regret)


def test_tuned_keeps_improving_beyond_the_exact_range():
    found = twotarget.run(policy="tuned,two-target", m=20, horizons=1e8, replicates=40_000, jobs=1)
    assert found.ci_high[0] < found.regret[1]


def test_on_a_catalogue_tuned_beats_every_pool_and_simulation_agrees():
    pools = [
        {"name": name, "arms": [10, 30, 100, 300]}
        for name in ("greedy", "thompson", "kl-ucb", "ucb")
    ]
    found = twotarget.run(
        reservoir=ITEMS, policy=["tuned", *pools], horizons=1500, replicates=250, jobs=1
    )
    assert (found.ci_low[1:] > found.regret[0]).all()
    [row] = twotarget.run(
        reservoir=ITEMS, policy="tuned", horizons=1500, method="simulate"
    ).itertuples()
    assert_row(row, found.regret[0])


@pytest.mark.parametrize(("reservoir", "horizon"), [("uniform(0,0.5)", 1e8), ("beta(4,250)", 1e6)])
def test_far_below_one_tuned_stays_near_the_bound(reservoir, horizon):
    config = {"reservoir": reservoir, "horizons": horizon, "jobs": 1}
    least, row = twotarget.run(policy="bound,tuned", **config).itertuples()
    assert least.regret < row.regret < 1.15 * least.regret
    assert row.successes > 0.97 * least.successes


@pytest.mark.parametrize("reservoir", ["uniform", "beta(1,2)"])
def test_tuned_anytime_beats_algorithm_2_at_its_best_m(reservoir):
    found = twotarget.run(
        reservoir=reservoir,
        policy=["tuned-anytime", "two-target-anytime(m=2..8)"],
        horizons=[100, 1000, 1e4],
        replicates=6000,
        jobs=1,
    )
    assert (found.ci_high[:3].to_numpy() < found[3:].groupby("horizon").ci_low.min()).all()


def test_tuned_anytime_prints_the_schedules_that_its_agent_comes_to():
    printed = table("targets --policy tuned-anytime --reservoir beta(2,9) --horizons 50,5000")
    agent = twotarget.agent("tuned-anytime", reservoir="beta(2,9)")
    for time, rows in printed.groupby("horizon"):
        arms_played(agent, "1" * (time - agent.state()["record"]["time"]))
        assert agent.targets == dict(zip(rows.failure, rows.target, strict=True))
    assert printed.groupby("horizon").target.max().diff().iloc[-1] > 100


def test_the_estimate_of_work_follows_a_long_schedule_to_its_end():
    reservoir, horizon = uniform(0, 0.5), 10**9
    schedule = twotarget.agent("tuned", horizon, "uniform(0,0.5)").rule
    tried = by_engine(schedule, World(reservoir), [horizon], 50)[0, 1].mean()
    assert 1 / 3 < outlook(schedule, reservoir, horizon).arms / tried < 3
