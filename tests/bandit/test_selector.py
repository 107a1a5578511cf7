"""A user's compiled rule that sees every arm."""

import json
import pickle

import numpy as np
import pytest
from scipy import special

import twotarget
from tests.support import assert_row, in_batches, refusal, rows_of, table, through_json, write
from twotarget.bandit.policies import POLICIES


def shrunk(successes, failures, waiting, time, weight: float = 2.0):
    """Starts from the last place, and spreads a batch."""
    mean = (successes.sum() + 1) / (successes.sum() + failures.sum() + 2)
    scores = (successes + weight * mean) / (successes + failures + waiting + weight)
    return len(scores) - 1 - np.argmax(scores[::-1] + (time == 7) * np.arange(len(scores)))


class Shrunk:
    def __init__(self, arms: int):
        self.counts, self.time, self.places = np.zeros((3, arms)), 0, []

    def select(self):
        self.time += 1
        if (place := shrunk(*self.counts, self.time)) not in self.places:
            self.places.append(place)
        self.counts[2, place] += 1
        return self.places.index(place)

    def update(self, reward, arm):
        self.counts[:, self.places[arm]] += reward, 1 - reward, -1


@pytest.fixture
def both():
    twotarget.selector("compiled")(shrunk)
    twotarget.policy("plain")(Shrunk)


def test_its_agent_plays_as_the_same_rule_in_python_and_can_be_saved(both):
    ours, theirs = twotarget.agent("compiled", arms=7), twotarget.agent("plain", arms=7)
    for save in (through_json, lambda agent: pickle.loads(pickle.dumps(agent)), through_json):
        played = [in_batches(one, np.random.default_rng(0), 4, 3) for one in (ours, theirs)]
        assert played[0] == played[1]
        ours = save(ours)


@pytest.mark.parametrize("world", [{}, {"supply": 5}, {"batch": 9}], ids=str)
def test_its_rows_are_those_of_the_same_rule_in_python(both, world):
    ours, theirs = rows_of(policy="compiled(5),plain(5)", horizons=40, replicates=600, **world)
    assert_row(ours, theirs.regret, theirs.stderr)


def test_sums_of_every_kind_are_right():
    @twotarget.selector("mine")
    def mine(successes, failures, time):
        pulls, table = successes + failures, np.ones((2, 3))
        sums = pulls.sum(), pulls[::-1].sum(), pulls.sum(axis=0), table.sum() + time - 7
        return int((pulls >= 0).sum() == 40 and min(sums) == max(sums) == time - 1) - 1

    assert rows_of(policy="mine(40)", horizons=30, replicates=3)[0].arms == 1


def test_it_may_draw_and_call_scipy_on_whole_arrays():
    @twotarget.selector("mine")
    def by_inversion(successes, failures, arms, horizon, rng):
        return special.betaincinv(1 + successes, 1 + failures, rng.random(arms)).argmax()

    ours, thompson = rows_of(policy="mine,thompson", supply=4, horizons=60, replicates=2000)
    assert_row(ours, thompson.regret, thompson.stderr)


@pytest.mark.parametrize("places", [[0, 0], [9, 1], [-1, 1], ["a", 1], [1], [0, 1, 2]], ids=str)
def test_a_state_whose_places_are_damaged_is_refused(both, places):
    agent = twotarget.agent("compiled", arms=7)
    assert [agent.select(), agent.select()] == [0, 1]
    state = agent.state()
    state["memory"]["places"] = places
    with pytest.raises(twotarget.InputError, match="damaged"):
        twotarget.agent(state=state)


def plugin(body, name="mine"):
    code = f"@twotarget.selector('{name}')\ndef mine(successes, time):\n    {body}"
    return write("p.py", f"import twotarget\n{code}")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return successes.max()", "must return an arm's number"),
        ("return successes", "must return an arm's number"),
        ("successes[0] = 1; return 0", "p.py:4"),
        ("return int(successes[3])", "IndexError"),
    ],
)
def test_a_bad_selector_is_refused(body, message):
    plugin(body)
    assert message in refusal("run --plugin p.py --policy mine(3) --horizons 10")


@pytest.mark.parametrize("body", ["return time - 1", "return 3 - time"])
def test_an_arm_outside_the_pool_stops_the_run(body):
    with pytest.raises(twotarget.RunError, match="not in its pool at pull 4"):
        twotarget.run(plugin=plugin(body), policy="mine(3)", horizons=10)


def test_a_plugin_may_have_the_name_of_a_newer_built_in_policy(monkeypatch):
    shipped, built_in = dict(POLICIES), twotarget.agent("random", seed=0).state()
    plugin("return 0", name="random")
    assert table("run --plugin p.py --policy random --horizons 10").arms[0] == 1
    theirs = json.dumps(twotarget.agent("random", arms=2).state())
    assert arms_in_three_pulls(twotarget.agent(state=json.loads(theirs))) == [0, 0, 0]
    assert arms_in_three_pulls(twotarget.agent(state=built_in)) == [0, 1, 2]

    monkeypatch.setattr(POLICIES, "_entries", shipped)
    with pytest.raises(twotarget.InputError, match="give its plugin"):
        twotarget.agent(state=json.loads(theirs))


def arms_in_three_pulls(agent):
    return [agent.select() for _ in range(3)]
