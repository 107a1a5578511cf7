"""What must hold on any reservoir, tried on means of 0 and 1, rare good arms and extreme shapes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import PLAYABLE, rows_of
from twotarget.bandit.exact.routes import Exact
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.reservoirs import discrete
from twotarget.bandit.rules.schedule import Schedule
from twotarget.bandit.stopping import ratio

MEANS = [0, 1e-17, 1e-9, 0.001, 0.02, 0.3, 0.5, 0.52, 0.95, 0.999, 1 - 1e-9, 1]
atoms = st.lists(
    st.tuples(st.sampled_from(MEANS), st.sampled_from([1, 50, 1e4, 1e6])), min_size=1, max_size=3
)
shapes = st.sampled_from([1e-6, 0.01, 1, 30, 1e6])
nudges = st.sampled_from([-1e-9, 1e-9])
short_horizons = st.sampled_from([1, 2, 3, 17, 150, 1200])
WORLDS = [{}, {"supply": 1}, {"supply": 12}, {"batch": 7}, {"supply": 30, "batch": 200}]


def listed(atoms):
    means, weights = zip(*atoms, strict=True)
    return f"discrete({list(means)},{list(weights)})"


def nudged(atoms, change):
    (mean, weight), *others = atoms
    return [(min(max(mean + change, 0), 1), weight), *others]


reservoirs = st.one_of(
    atoms.map(listed),
    st.builds("beta({},{})".format, shapes, shapes),
    st.sampled_from(["uniform(0,1e-9)", "uniform(0.999999999,1)", "uniform(0.5,0.999999999)"]),
)


def with_a_tail(call):
    """Few of these reservoirs have one, so a policy that needs it is given the uniform's."""
    needs = call in POLICIES and "tail" in POLICIES[call].asks
    return f"{call}(alpha=1,beta=1)" if needs else call


EVERY_POLICY = [with_a_tail(call) for call in PLAYABLE]


def assert_possible(row):
    assert row.regret >= 0
    assert 0 <= row.successes <= row.horizon
    assert 0 <= row.failure_rate <= 1
    if row.policy not in ("bound", "optimal"):
        assert 1 - 1e-8 <= row.arms <= row.horizon * (1 + 1e-8)
    if row.method == "simulate":
        assert 0 <= row.ci_low <= row.regret <= row.ci_high <= row.horizon


def assert_at_most(lower, higher):
    noise = 4 * higher.stderr if higher.method == "simulate" else 0
    assert lower.regret <= higher.regret * (1 + 1e-8) + noise + 1e-12, higher.policy


@settings(max_examples=40)
@given(reservoirs, short_horizons)
def test_computed_rows_are_possible_and_in_order(reservoir, horizon):
    policies = ["bound", "optimal", "tuned", "k-failure", "schedule([1])", "schedule([3,20,100])"]
    rows = rows_of(reservoir=reservoir, policy=policies, horizons=horizon, method="exact")
    bound, optimal, tuned, *others = rows
    for row in rows:
        assert_possible(row)
    assert_at_most(bound, optimal)
    for row in (tuned, *others):
        assert_at_most(optimal, row)
    assert tuned.regret <= 1.02 * optimal.regret + 1e-12


@pytest.mark.parametrize("world", WORLDS, ids=str)
@settings(max_examples=12)
@given(reservoirs, st.sampled_from([1, 2, 17, 60]))
def test_every_policys_row_is_possible_and_above_the_bound(world, reservoir, horizon):
    policies = ["bound", *EVERY_POLICY]
    bound, *rows = rows_of(
        reservoir=reservoir, policy=policies, horizons=horizon, replicates=100, **world
    )
    for row in (bound, *rows):
        assert_possible(row)
        assert_at_most(bound, row)


@settings(max_examples=15)
@given(atoms, st.sampled_from([10**5, 10**8, 10**12]))
def test_at_long_horizons_no_schedule_is_below_the_bound(atoms, horizon):
    reservoir = discrete(*zip(*atoms, strict=True))
    [bound] = rows_of(reservoir=listed(atoms), policy="bound", horizons=horizon)
    assert_possible(bound)
    for schedule in (Schedule([]), Schedule([40]), Schedule([1, 50, 3000]), Schedule([10**4])):
        if (exact := Exact(schedule, reservoir, horizon)).available:
            assert bound.regret <= exact.values()[0] * (1 + 1e-8) + 1e-12


def assert_barely_moved(atoms, change, **config):
    both = (rows_of(reservoir=listed(x), **config) for x in (atoms, nudged(atoms, change)))
    for before, after in zip(*both, strict=True):
        truly = 2e-9 * before.horizon  # An arm's own pulls change by half this, as may the best's.
        noise = 4 * np.hypot(before.stderr, after.stderr) if before.method == "simulate" else 0
        # The manual gives these. The search for tuned may end on another schedule that is as good.
        rough = before.method == "approximate" or before.policy == "tuned"
        error = (1e-3 if rough else 1e-8) * before.regret
        assert abs(after.regret - before.regret) <= truly + noise + error, before.policy


@settings(max_examples=25)
@given(atoms, nudges, short_horizons | st.just(10**5))
def test_a_tiny_change_of_a_mean_barely_moves_a_computed_row(atoms, change, horizon):
    policies = ["bound"] if horizon > ratio.MAX_EXACT else ["bound", "optimal", "tuned"]
    assert_barely_moved(atoms, change, policy=policies, horizons=horizon)


@pytest.mark.parametrize("world", WORLDS, ids=str)
@settings(max_examples=6)
@given(atoms, nudges)
def test_a_tiny_change_of_a_mean_barely_moves_any_policys_row(world, atoms, change):
    assert_barely_moved(atoms, change, policy=EVERY_POLICY, horizons=60, replicates=100, **world)
