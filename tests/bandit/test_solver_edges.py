"""The computed rows on reservoirs at the edges: means of 0 and 1, rare good arms, odd shapes."""

import numpy as np
import pytest

import twotarget
from twotarget.bandit.policies.optimal import least_regrets
from twotarget.bandit.reservoirs import discrete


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
