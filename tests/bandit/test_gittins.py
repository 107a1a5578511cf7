from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import brentq

import twotarget
from tests.support import rows_of
from twotarget.bandit.reservoirs import beta
from twotarget.bandit.stopping.gittins_tables import index
from twotarget.bandit.stopping.indices import tables
from twotarget.running.tasks import Task


def calibrated(a, b, discount):
    """The Gittins index of a Beta(a, b) arm, as the price at which one more pull breaks even."""

    def worth(price):
        value = np.zeros(302)
        for depth in range(300, -1, -1):
            mean = (a + np.arange(depth + 1)) / (a + b + depth)
            gain = mean - price + discount * (mean * value[1:] + (1 - mean) * value[:-1])
            value = np.maximum(gain, 0)
        return gain[0]

    return brentq(worth, 0, 1)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 18)])
@pytest.mark.parametrize("rung", [0, 4, 10])
def test_the_tables_hold_the_gittins_index(a, b, rung):
    found = tables(beta(a, b), 1000)
    for successes, failures in [(0, 0), (1, 0), (0, 3), (4, 9), (30, 100)]:
        expected = calibrated(a + successes, b + failures, 1 - 2 ** (-rung / 2))
        assert index(found, rung, successes, successes + failures) == pytest.approx(
            expected, abs=2e-3
        )


def test_with_few_arms_and_with_many():
    few, many = rows_of(policy="gittins", horizons=1000, supply=[10, 100], replicates=20_000)
    assert few.regret <= 15.5
    assert many.regret <= 40.3


def test_with_an_endless_supply_it_matches_optimal():
    ours, least = rows_of(policy="gittins,optimal", horizons=1000, replicates=10_000)
    assert ours.ci_low < 1.01 * least.regret


def test_in_batches_a_larger_supply_never_does_harm():
    rows = rows_of(policy="gittins", horizons=2000, batch=200, supply=[5, 30, 2000], replicates=300)
    assert rows[-1].arms < 150
    for fewer, more in pairwise(rows):
        assert more.successes > fewer.successes - 4 * np.hypot(fewer.stderr, more.stderr)


def test_its_tables_are_built_once(monkeypatch):
    built, perform = [], Task.perform
    monkeypatch.setattr(Task, "perform", lambda task: built.append(task.step) or perform(task))
    for supply in ([2, 3], 4):
        twotarget.run(policy="gittins", horizons=50, supply=supply, cache=True, jobs=1)
    assert built.count("prepare") == 1


def test_a_saved_agent_makes_no_pilot_runs(monkeypatch):
    agent = twotarget.agent("gittins", 200, batch=40)
    monkeypatch.delattr("twotarget.bandit.policies.gittins._arms_to_try")
    assert twotarget.agent(state=agent.state()).rule.arms == agent.rule.arms
