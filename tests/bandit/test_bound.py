"""`bound`: no policy does better."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twotarget
from tests.support import assert_row, reference_rows, rows_of
from twotarget.bandit.reservoirs import beta, discrete, scipy, uniform
from twotarget.bandit.stopping import ratio

rates = st.sampled_from([0, 0.01, 0.02, 0.3, 0.5, 0.52, 0.9, 1])
reservoirs = st.one_of(
    st.builds("beta({:.2f},{:.2f})".format, st.floats(0.1, 9), st.floats(0.1, 60)),
    st.builds("discrete({})".format, st.lists(rates, min_size=1, max_size=4)),
    st.sampled_from(["uniform(0,0.5)", "uniform(0.1,0.11)"]),
)


@pytest.mark.parametrize("known", reference_rows("bound.csv"))
def test_reference_figures(known):
    [row] = rows_of(reservoir=known.reservoir, policy="bound", horizons=known.horizon)
    assert row.method == "exact"
    assert_row(row, known.regret)


def test_quadrature_is_exact_too():
    closed, general = rows_of(reservoir="beta(2,3),scipy(beta,2,3)", policy="bound", horizons=3000)
    assert_row(general, closed.regret)


@pytest.mark.parametrize(
    "reservoir",
    [beta(1, 2), beta(4, 250), uniform(0, 0.5), discrete([0.5, 0.52]), scipy("triang", 0.3)],
    ids=lambda r: r.key[:16],
)
def test_long_stages_err_downwards_and_not_by_much(reservoir, monkeypatch):
    exact = ratio.least_regret(reservoir, 15_000)
    monkeypatch.setattr(ratio, "MAX_EXACT", 0)
    assert 0.998 * exact < ratio.least_regret(reservoir, 15_000) < exact


def test_a_row_is_called_exact_only_where_it_is():
    short, long, longest = rows_of(policy="bound", horizons=[2e4, 1e6, 1e12])
    assert (short.method, long.method) == ("exact", "approximate")
    assert 1473.32 / 1.012 < long.regret < 1456.9
    assert 1 < longest.regret / longest.lower_bound < 1.002


@settings(max_examples=20)
@given(reservoirs, st.sampled_from([1, 2, 17, 400, 3000]))
def test_neither_optimal_nor_a_schedule_is_below_it(reservoir, horizon):
    least, *others = rows_of(reservoir=reservoir, policy="bound,optimal,tuned", horizons=horizon)
    assert all(least.regret <= row.regret * (1 + 1e-8) + 1e-12 for row in others)


def test_it_does_not_hold_for_arms_that_are_not_independent():
    with pytest.raises(twotarget.InputError, match="independent"):
        rows_of(reservoir="discrete([0.2,0.9])", supply="all", policy="bound", horizons=9)
