"""The computed rows on reservoirs at the edges: means of 0 and 1, rare good arms, odd shapes."""

import numpy as np
import pytest

import twotarget
from twotarget.bandit.policies.optimal import least_regrets
from twotarget.bandit.reservoirs import discrete
from twotarget.bandit.stopping import ratio, solver
from twotarget.bandit.stopping.grid import stages


def run(reservoir, policy, horizon, **options):
    config = {"reservoir": reservoir, "policy": policy, "horizons": horizon, "jobs": 1}
    return list(twotarget.run(**config, **options).itertuples())


def test_optimal_sees_no_difference_between_a_mean_of_0_and_one_of_1e_17():
    nil, tiny = (least_regrets(discrete([mean, 0.5], [50, 1]), 3000) for mean in (0, 1e-17))
    np.testing.assert_allclose(tiny, nil, rtol=1e-8)


@pytest.mark.parametrize("reservoir", ["discrete([0.3,0.5],[1,1e6])", "beta(1e6,1e-6)"])
def test_optimal_is_least_where_regret_is_tiny(reservoir):
    least, schedule = run(reservoir, "optimal,tuned", 3000)
    assert least.regret <= schedule.regret * (1 + 1e-8)


def until_a_failure(mean, odds, horizon):
    """The bound where each perfect arm comes with `odds` arms of one other mean, at large n.

    The best rule drops an arm at its first failure. A bad arm then costs 1, in 1/(1 − mean) pulls.
    """
    return horizon * odds / (horizon + odds / (1 - mean))


@pytest.mark.parametrize(("mean", "odds"), [(0.5, 1), (0.95, 1), (0, 50), (0.5, 1e3)])
def test_the_exact_bound_with_a_perfect_arm(mean, odds):
    [row] = run(f"discrete([{mean},1],[{odds},1])", "bound", 1e4)
    assert row.method == "exact"
    assert row.regret == pytest.approx(until_a_failure(mean, odds, 1e4), rel=1e-8)


@pytest.mark.parametrize("horizon", [1e6, 1e9, 1e12])
@pytest.mark.parametrize(
    ("mean", "odds"), [(0.5, 1), (0.999, 1), (0.5, 1e4), (0.9, 1e6), (0.999, 1e4)]
)
def test_the_approximate_bound_with_a_perfect_arm(mean, odds, horizon):
    [row] = run(f"discrete([{mean},1],[{odds},1])", "bound", horizon)
    assert 0.999 < row.regret / until_a_failure(mean, odds, horizon) <= 1


@pytest.mark.parametrize("horizon", [1e5, 1e12])
def test_tuned_with_a_perfect_arm(horizon):
    [row] = run("discrete([0.5,1])", "tuned", horizon, method="simulate", replicates=4000)
    assert abs(row.regret - 1) < 4 * row.stderr < 0.2


def test_the_exact_bound_on_many_low_means_is_the_plain_recursion():
    """At the least ratio a new arm just breaks even. Here each posterior is worked out afresh."""
    means, horizon = np.random.default_rng(0).beta(4, 250, 200), 3000
    reservoir = discrete(means)
    least = ratio.least_regret(reservoir, horizon) / horizon

    def worth(price):
        successes, value = np.arange(400), np.zeros(401)  # No arm gets near 400 successes.
        odds = np.exp(np.outer(successes, np.log(means / (1 - means) / 0.06)))
        for pulls in range(horizon - 1, -1, -1):
            weights = (1 - means) ** pulls
            mean = odds @ (weights * means) / (odds @ weights)
            gain = price - (means.max() - mean) + mean * value[1:] + (1 - mean) * value[:-1]
            value[:-1] = np.maximum(gain, 0)
        return gain[0]

    assert worth(least * (1 - 1e-8)) < 0 < worth(least * (1 + 1e-8))


@pytest.mark.parametrize("means", [[0.1, 0.125], [0.01, 0.013], [0.87, 0.9]], ids=str)
def test_long_stages_follow_a_rare_good_arm(means, monkeypatch):
    """Such an arm stands out only after thousands of pulls. Three points a step err by 1% to 6%."""
    reservoir = discrete(means, [1e4, 1])
    found = ratio.least_regret(reservoir, 10**8)
    single_pulls = np.arange(20_000.0)
    monkeypatch.setattr(solver, "stages", lambda *given: np.union1d(single_pulls, stages(*given)))
    assert 0.999 < found / ratio.least_regret(reservoir, 10**8) < 1.0003  # As the manual says.


def test_a_bad_arm_cannot_wait_at_the_edge_of_the_grid_until_it_looks_good():
    found = ratio.rough_bound(discrete([0.9, 1], [1e6, 1]), 10**12)
    assert found == pytest.approx(until_a_failure(0.9, 1e6, 1e12), rel=0.01)


def test_the_search_goes_on_where_nearly_all_arms_just_break_even(monkeypatch):
    reservoir = discrete([0.001, 0.005], [1e6, 1])
    assert ratio.least_regret(reservoir, 100) <= least_regrets(reservoir, 100)[100] * (1 + 1e-9)
    exact = ratio.least_regret(reservoir, 20_000)
    monkeypatch.setattr(ratio, "MAX_EXACT", 0)
    assert ratio.least_regret(reservoir, 20_000) < exact
