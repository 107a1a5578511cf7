"""Independently computed figures, and the edges of the mathematics."""

import math

import pytest

import twotarget
from tests.support import assert_row, reference_rows, rows_of


@pytest.mark.parametrize("known", reference_rows("regret.csv"))
def test_exact_figures_hold_by_every_method(known):
    found = rows_of(
        reservoir=known.reservoir,
        policy=known.policy,
        m=None if math.isnan(known.m) else known.m,
        horizons=known.horizon,
        method=["exact", "simulate"],
        replicates=40_000 if known.horizon <= 10**6 else 1000 if known.horizon < 10**12 else 25,
    )
    methods = (
        {"exact"} if known.policy == "optimal" or known.horizon > 10**12 else {"exact", "simulate"}
    )
    assert {row.method for row in found} == ({"simulate"} if "anytime" in known.policy else methods)
    for row in found:
        assert_row(row, known.regret)


@pytest.mark.parametrize("known", reference_rows("simulated.csv"))
def test_policies_that_have_no_exact_method(known):
    replicates = 2_000_000 // known.horizon
    [row] = rows_of(
        reservoir=known.reservoir,
        policy=known.policy,
        horizons=known.horizon,
        replicates=replicates,
    )
    assert_row(row, known.regret, known.stderr)


@pytest.mark.parametrize("known", reference_rows("worlds.csv"))
def test_finite_supplies_and_batches(known):
    world = {"reservoir": known.reservoir, "supply": known.supply, "batch": known.batch}
    [row] = rows_of(**world, policy=known.policy, horizons=known.horizon, replicates=3000)
    assert_row(row, known.regret, known.stderr)


@pytest.mark.parametrize("m", [2, 3, 5, 10, 30])
def test_two_target_stays_under_the_papers_proposition_1(m):
    for row in rows_of(m=m, horizons=[n for n in (10, 100, 1000, 1e5, 1e14) if n >= m * m / 2]):
        l1, l2 = (
            twotarget.floor_root(row.horizon / 2, 3),
            twotarget.floor_root(row.horizon / 2, 2, m),
        )
        search = (l2 + 1) / m * ((l2 - m + 2) / (l2 - l1 - m + 2)) ** m
        assert row.method == "exact"
        assert row.regret <= m + search * (2 + 1 / m + 2 * (m + 1) / (l1 + 1))


def test_simulated_means_carry_no_reward_noise():
    exact, simulated = rows_of(
        reservoir="discrete([0.6,0.3])", policy="tuned", horizons=1e6, method="exact,simulate"
    )
    assert simulated.ci_high - simulated.regret < 0.2 * exact.regret
    assert simulated.regret == pytest.approx(exact.regret, rel=0.2)
    assert simulated.q95 - simulated.q05 == pytest.approx(2 * 1.645 * (0.24e6) ** 0.5, rel=0.15)


def test_a_pools_luck_is_computed_rather_than_sampled():
    [row] = rows_of(reservoir="discrete([0.5,1])", policy="greedy(arms=12)", horizons=1e6)
    assert 0.5e6 / 4096 < row.ci_low < row.ci_high < 0.5e6 / 4096 + 5


def test_greedy_does_not_stick_to_its_first_arm():
    few, none = rows_of(
        reservoir=["discrete([0,0.05])", "discrete([0])"], policy="greedy(arms=10)", horizons=2000
    )
    assert few.ci_high < 3
    [endless] = rows_of(reservoir="discrete([0])", policy="greedy(arms=10)", horizons=1e12)
    assert none.regret == endless.regret == 0


@pytest.mark.parametrize(("horizon", "target"), [(128, 4), (2000, 10), (2e6, 100), (1999, 9)])
def test_floors_are_of_the_true_root(horizon, target):
    assert twotarget.agent("two-target", horizon).targets[1] == target


def test_floors_stay_true_beyond_a_floats_digits():
    assert twotarget.floor_root(10**18 - 1, 3) == 10**6 - 1
    assert twotarget.floor_root(10**36 - 1, 2, times=3) == 3 * 10**18 - 1


def test_a_tail_far_below_one():
    config = {"reservoir": "beta(1,0.05)", "m": 20, "replicates": 200_000}
    for row in rows_of(horizons=1e6, method=["exact", "simulate"], **config):
        assert_row(row, 5.2810225)
    [row] = rows_of(horizons=1e9, **config)
    assert row.method == "simulate"
    assert_row(row, 10.4, stderr=0.05 / 4)  # The figure is known to one decimal place.


@pytest.mark.parametrize(("mean", "failure_rate"), [(1, 0), (0, 1)])
def test_arms_that_never_fail_or_never_succeed(mean, failure_rate):
    reservoir = {"name": "discrete", "means": [mean]}
    for row in rows_of(
        reservoir=reservoir, policy="k-failure", horizons=1000, method="exact,simulate"
    ):
        assert (row.regret, row.failure_rate) == (0, failure_rate)
        assert row.arms == pytest.approx(1000 if failure_rate else 1)


def test_kl_ucb_on_certain_arms():
    [row] = rows_of(reservoir="discrete([0,1])", policy="kl-ucb(arms=20)", horizons=500)
    assert_row(row, 10)  # Each bad arm is pulled once.


def test_a_pool_larger_than_the_horizon():
    [row] = rows_of(policy="greedy(arms=50)", horizons=10, replicates=5000)
    assert_row(row, 5)
    assert row.arms == 10


def test_one_replicate_has_no_interval():
    [row] = rows_of(horizons=100, method="simulate", replicates=1)
    assert all(map(math.isnan, (row.stderr, row.ci_low, row.ci_high)))


@pytest.mark.parametrize("reservoir", ["uniform", "beta(1,2)", "beta(2,0.5)", "uniform(0.5,1)"])
def test_scaled_regret_tends_to_the_limit_column(reservoir):
    for row in rows_of(
        reservoir=reservoir, policy="two-target,single-target", m=[2, 5], horizons=1e18
    ):
        assert row.scaled_regret == pytest.approx(row.limit, rel=0.01)
        assert row.regret > row.lower_bound


def test_limits_on_uniform_are_the_papers():
    two, single, anytime = rows_of(
        policy="two-target,single-target,two-target-anytime", horizons=50
    )
    assert (two.limit, single.limit, anytime.limit) == pytest.approx((2**0.5 * 7 / 6, 2, 7 / 3))
    assert two.lower_bound == pytest.approx(10)


def test_the_anytime_limit_holds_on_another_tail():
    [row] = rows_of(
        reservoir="beta(2,0.5)", policy="two-target-anytime", horizons=1e11, replicates=3000
    )
    assert row.scaled_regret == pytest.approx(row.limit, rel=0.05)


def test_a_wrong_prior_costs_regret_and_has_no_limit():
    right, wrong = rows_of(policy=["two-target", "two-target(alpha=20)"], horizons=1e6)
    assert wrong.regret > right.regret
    assert math.isnan(wrong.limit)
    assert wrong.lower_bound == right.lower_bound
