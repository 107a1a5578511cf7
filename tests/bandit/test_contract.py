"""What holds for every registered policy, on every kind of reservoir."""

from dataclasses import replace

import numpy as np
import pytest

import twotarget
from tests.support import (
    CALLS,
    PLAYABLE,
    assert_row,
    assert_same_mean,
    by_agent,
    by_engine,
    rule_of,
    write,
)
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.reservoirs import beta, discrete
from twotarget.bandit.world import World

WORLDS = {
    "plain": World(beta(2, 1.5)),
    "few arms": World(beta(1, 3), supply=4),
    "batches": World(beta(2, 1.5), batch=7),
    "listed": World(discrete([0.1, 0.1, 0.3, 0.4, 0.9]), supply=5, batch=3, listed=True),
}
RESERVOIRS = {
    "beta": "beta(0.7,1.6)",
    "uniform": "uniform(0.2,0.8)",
    "scipy": "scipy(triang,0.4)",
    "discrete": "discrete([0,0.5,1],[3,2,1])",
    "catalogue": "catalogue(rates.csv)",
}


def run(policy, **config):
    return twotarget.run(config, policy=policy, method=["exact", "simulate"], jobs=1, quiet=True)


@pytest.mark.parametrize("policy", CALLS)
def test_one_pull_on_uniform_costs_a_half(policy):
    for row in run(policy, horizons=1).itertuples():
        assert_row(row, 0.5)


@pytest.mark.parametrize("policy", CALLS)
@pytest.mark.parametrize("kind", RESERVOIRS)
def test_every_policy_runs_on_every_reservoir(policy, kind):
    write("rates.csv", "rate\n0.004\n0.01\n0.01\n0.07\n")
    entry = POLICIES[policy.partition("(")[0]]
    if "tail" in entry.asks and kind not in ("beta", "scipy"):
        policy = {"name": policy, "alpha": 1, "beta": 1}
    found = run(policy, reservoir=RESERVOIRS[kind], horizons=[2, 200])
    assert found.failure_rate.between(0, 1).all()
    assert np.allclose(found.successes, found.horizon * (1 - found.failure_rate))
    assert (found.arms.isna() | found.arms.between(1 - 1e-9, found.horizon + 1e-9)).all()
    for _, rows in found.groupby("horizon"):
        if len(rows) == 2:
            exact, simulated = rows.itertuples()
            assert_row(simulated, exact.regret)
    again = run(found.policy[0], reservoir=RESERVOIRS[kind], horizons=200)
    assert again.regret.tolist() == found.regret[found.horizon == 200].tolist()


@pytest.mark.parametrize("policy", PLAYABLE)
@pytest.mark.parametrize("kind", WORLDS)
def test_every_engine_has_the_law_of_its_rules_agent(policy, kind):
    world, times = WORLDS[kind], [10, 60]
    rule = rule_of(policy, 60, replace(world, reservoir=beta(2, 1.5)))
    theirs = by_agent(rule, world, times, 150)
    for shared in (False, True):
        ours = by_engine(rule, world, times, 2000, shared)
        for one, other in zip(ours.reshape(6, -1), theirs.reshape(6, -1), strict=True):
            assert_same_mean(one, other)


@pytest.mark.parametrize("policy", PLAYABLE)
@pytest.mark.parametrize("kind", ["few arms", "batches"])
def test_one_set_of_runs_serves_all_the_times_whichever_are_asked_for(policy, kind):
    world = WORLDS[kind]
    rule = rule_of(policy, 300, replace(world, reservoir=beta(1, 1)))
    runs = by_engine(rule, world, range(1, 301), 20, shared=True)
    assert (by_engine(rule, world, [200, 9], 20, shared=True) == runs[[199, 8]]).all()
    # Realised regret rises by 1 − floor at a failure, and falls by the floor at a success.
    steps = np.diff(runs[:, 2], axis=0)
    assert np.isin((steps - steps.min(axis=0)).round(6), [0, 1]).all()


@pytest.mark.parametrize(
    "policy", ["two-target", "two-target-anytime", "single-target", "cbt", "ucb-air"]
)
def test_a_policy_that_needs_a_tail_points_to_tuned(policy):
    with pytest.raises(twotarget.InputError, match=r"no tail.*0\.999999999994.*; use tuned"):
        run(policy, reservoir="scipy(anglit,loc=0.5,scale=0.63661977236)", horizons=100)


def test_explicit_targets_need_no_tail():
    policies = ["two-target(l1=2,l2=9)", "schedule([2,0,9])", "single-target(4)", "schedule([4])"]
    found = twotarget.run(reservoir="uniform(0,0.5)", policy=policies, horizons=300).regret
    assert (found[0], found[2]) == (found[1], found[3])


def test_default_pools():
    found = twotarget.run(
        reservoir=["uniform", "beta(1,2)", "uniform(0,0.5)"], policy="greedy", horizons=1000
    )
    assert found.arms.tolist() == [32, 100, 32]
    thin = twotarget.run(reservoir="beta(2,18)", policy="thompson", horizons=1e4, replicates=30)
    assert thin.arms[0] == 100
    assert thin.successes[0] > 2000  # Random play has 1,000.
    growing = twotarget.run(policy="ucb-air", horizons=[100, 101], replicates=2)
    assert growing.arms.tolist() == [10, 11]


def test_ucb_air_takes_its_arms_as_time_passes():
    agent, firsts = twotarget.agent("ucb-air"), {}
    for time in range(1, 30):
        firsts.setdefault(agent.select(), time)
        agent.update(time % 2)
    assert list(firsts.values()) == [1, 2, 5, 10, 17, 26]
