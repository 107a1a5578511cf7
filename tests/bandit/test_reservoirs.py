import math

import numpy as np
import pytest

import twotarget
from tests.support import assert_mean
from twotarget.bandit.exact.routes import Exact
from twotarget.bandit.reservoirs import beta, discrete, scipy, uniform
from twotarget.bandit.rules.schedule import Schedule


@pytest.mark.parametrize(
    ("reservoir", "alpha", "power"),
    [
        (beta(2, 2), 3, 2),
        (beta(0.5, 0.5), 2 / math.pi, 0.5),
        (uniform(0.75, 1), 4, 1),
        (scipy("arcsine"), 2 / math.pi, 0.5),
        (scipy("triang", 0.3), 1 / 0.7, 2),
        (scipy("powerlaw", 3), 3, 1),
        (scipy("cosine", loc=0.5, scale=0.5 / math.pi), 2 * math.pi**2 / 3, 3),
        (scipy("beta", 1, 2.345678), 1, 2.345678),
        (scipy("anglit", loc=0.5, scale=2 / math.pi), math.pi**2 / 4, 2),
        (scipy("semicircular", loc=0.5, scale=0.5), 16 / (3 * math.pi), 1.5),
        (scipy("truncexpon", 2, scale=0.5), 2 / math.expm1(2), 1),
    ],
    ids=lambda value: getattr(value, "key", ""),
)
def test_tails(reservoir, alpha, power):
    assert reservoir.findings()["tail"] == pytest.approx({"alpha": alpha, "beta": power}, rel=1e-8)


def test_no_tail_is_guessed():
    assert scipy("johnsonsb", 0, 1).tail is None  # It falls faster than any power.
    assert scipy("beta", 2, 2, scale=0.9).tail is None
    assert scipy("johnsonsb", 0, 1, alpha=2, beta=3).findings()["tail"] == {"alpha": 2, "beta": 3}


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 0.5), (0.3, 0.2), (0.5, 3), (40, 60)])
def test_quadrature_matches_the_closed_forms(a, b):
    config = {"policy": "two-target,cbt,optimal", "horizons": [30, 2000]}
    ours, theirs = (
        twotarget.run(config, reservoir=r) for r in (f"beta({a},{b})", f"scipy(beta,{a},{b})")
    )
    assert theirs.regret.tolist() == pytest.approx(ours.regret.tolist(), rel=1e-8)


def test_quadrature_holds_where_means_are_no_longer_floats():
    found = twotarget.run(reservoir=["beta(2,0.5)", "scipy(beta,2,0.5)"], horizons=1e18).regret
    assert found[1] == pytest.approx(found[0], rel=1e-8)


@pytest.mark.parametrize(
    "frozen",
    [("trapezoid", 0.21, 0.77), ("truncnorm", -300, 700, 0.3, 0.001), ("loguniform", 0.001, 0.2)],
)
def test_kinks_and_narrow_peaks(frozen):
    reservoir = scipy(*frozen)
    assert reservoir.top - reservoir.mean_gap() == pytest.approx(
        reservoir.distribution.mean(), rel=1e-9
    )


@pytest.mark.parametrize(
    "reservoir", [beta(2, 2), beta(0.4, 0.1), scipy("triang", 0.3), discrete([0.2, 0.9], [3, 1])]
)
def test_draws_follow_the_posterior(reservoir):
    [gap] = reservoir.expected_gap(np.array([4]), np.array([1]))
    draw = reservoir.posterior(np.array([9, 3, 0]), np.array([0, 1, 5]))
    assert_mean(draw(np.random.default_rng(0), np.ones(100_000, int)), gap + 1 - reservoir.top)


def test_narrow_and_extreme_betas_run():
    found = twotarget.run(
        reservoir=["beta(2000,2000)", "beta(0.001,0.001)", "beta(1e5,1)"], horizons=[1, 1e4]
    )
    assert found.regret[::2].tolist() == pytest.approx([0.5, 0.5, 1 / 100_001], rel=1e-8)
    assert np.isfinite(found.lower_bound).all()


def test_condensing_a_huge_catalogue_changes_no_result(monkeypatch):
    means = list(np.random.default_rng(0).beta(3, 40, 60_000))
    schedule = Schedule({f: f // 9 for f in range(9, 2000, 9)})
    condensed = discrete(means)
    monkeypatch.setattr("twotarget.bandit.reservoirs.atoms.MAX_ATOMS", 10**6)
    whole = discrete(means)
    assert len(condensed.means) < len(whole.means) / 2
    assert Exact(schedule, condensed, 1000).values() == pytest.approx(
        Exact(schedule, whole, 1000).values(), rel=1e-9
    )
