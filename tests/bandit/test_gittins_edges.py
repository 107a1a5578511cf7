"""`gittins` beside means of 0 and 1, and on records that its prior calls impossible."""

import numpy as np
import pytest

import twotarget
from twotarget.bandit.reservoirs import discrete
from twotarget.bandit.stopping.gittins_tables import index
from twotarget.bandit.stopping.indices import tables


def run(reservoir, policy="gittins", **world):
    [row] = twotarget.run(
        reservoir=reservoir, policy=policy, horizons=3000, replicates=300, jobs=1, **world
    ).itertuples()
    return row


def test_a_perfect_arm_never_loses_its_index_and_a_useless_one_never_gains_any():
    found = tables(discrete([0, 0.5, 1], [20, 20, 1]), 3000)
    for rung in (0, 10, 20):
        assert min(index(found, rung, pulls, pulls) for pulls in range(30, 3000)) > 0.999
        assert max(index(found, rung, 0, pulls) for pulls in range(30, 3000)) < 0.001


def test_a_new_arm_has_the_index_of_its_closed_form():
    """At a price p, it is worth pulling on until a success is unlikely, and a good arm is kept."""
    odds, effective_horizon = 50, 1024
    discount, pulls = 1 - 1 / effective_horizon, np.arange(40)
    no_success = (odds + 0.5**pulls) / (odds + 1) * discount**pulls
    first_success = 0.5 ** (pulls + 1) / (odds + 1) * discount**pulls
    later = first_success * (effective_horizon - 1)
    expected = max(np.cumsum(first_success + later / 2) / np.cumsum(no_success + later))
    found = index(tables(discrete([0, 0.5], [odds, 1]), 3000), 20, 0, 0)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("means", [[0, 0.5], [0.5, 1], [0, 1], [0.3]], ids=str)
def test_any_record_has_an_index_that_rises_with_its_successes(means):
    found = tables(discrete(means), 1000)
    for rung in (0, 18):
        for pulls in (1, 7, 55, 300, 1000):
            indices = [index(found, rung, s, pulls) for s in np.linspace(0, pulls, 41)]
            assert (np.diff(indices) > 0).all()


@pytest.mark.parametrize("world", [{"batch": 10}, {"batch": 100, "supply": 200}], ids=str)
def test_in_batches_a_mean_of_0_is_no_harder_than_one_near_it(world):
    nil, tiny, small = (run(f"discrete([{low},0.5],[50,1])", **world) for low in (0, 1e-9, 0.001))
    assert abs(nil.regret - tiny.regret) < 4 * np.hypot(nil.stderr, tiny.stderr)
    assert nil.regret < small.regret + 4 * np.hypot(nil.stderr, small.stderr)


def test_in_batches_it_spreads_its_pulls_where_successes_are_rare():
    """A batch's worth of pulls, once, is about all that the batches need cost."""
    reservoir = "discrete([0,0.02],[10,1])"
    single, batched = run(reservoir), run(reservoir, batch=100)
    assert batched.regret < single.regret + 100 * 0.02 + 4 * np.hypot(single.stderr, batched.stderr)
