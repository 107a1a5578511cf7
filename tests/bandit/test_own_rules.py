"""The ways to write a policy: each matches a built-in twin, in every world, and has an agent."""

import math

import numpy as np
import pytest

import twotarget
from tests.support import arms_played, assert_row, in_batches, refusal, rows_of, through_json, write


def bonus(pulls, time, c):
    return math.sqrt(c * math.log(time) / pulls)


def my_ucb(successes, pulls, time, c: float = 2):
    return successes / pulls + bonus(pulls, time, c)


def my_moss(pulls, successes, horizon, arms):
    return successes / pulls + math.sqrt(max(0, math.log(horizon / (arms * pulls))) / pulls) - 9


class LateUcb:
    def __init__(self, supply):
        self.wins, self.known, self.pulls = np.zeros((3, supply or 6))

    def select(self):
        if self.known.all():
            index = self.wins / self.known + np.sqrt(2 * np.log(self.pulls.sum() + 1) / self.pulls)
        else:
            index = np.where(self.known, -np.inf, -self.pulls)
        self.pulls[index.argmax()] += 1
        return index.argmax()

    def update(self, reward, arm):
        self.wins[arm] += reward
        self.known[arm] += 1


class SecondFailure:
    arm = failures = 0

    def select(self):
        return -7 * self.arm  # Any integer names an arm.

    def streak(self, successes):
        self.failures += 1
        self.arm = self.failures // 2


class LateFirstFailure:
    arm = 0

    def select(self):
        return self.arm

    def update(self, reward, arm):
        self.arm += arm == self.arm and not reward


@pytest.fixture(autouse=True)
def registered():
    twotarget.index("my-ucb")(my_ucb)
    twotarget.index("my-moss")(my_moss)
    twotarget.policy("late-ucb")(LateUcb)
    twotarget.policy("second-failure")(SecondFailure)
    twotarget.policy("late-first-failure")(LateFirstFailure)
    twotarget.policy("steady")(lambda time: [2, 0, 9])


WORLDS = [{}, {"supply": 4}, {"batch": 5}, {"supply": 8, "batch": 3}]


@pytest.mark.parametrize("world", WORLDS, ids=str)
@pytest.mark.parametrize(
    ("mine", "twin"),
    [
        ("my-ucb(7,c=0.3)", "ucb(7,c=0.3)"),
        ("my-moss", "moss"),
        ("steady", "schedule([2,0,9])"),
        ("late-first-failure", "k-failure"),
    ],
)
def test_a_users_policy_has_the_law_of_its_twin(mine, twin, world):
    ours, theirs = rows_of(policy=[mine, twin], horizons=90, method="simulate", **world)
    assert_row(ours, theirs.regret, theirs.stderr)
    assert ours.arms == pytest.approx(theirs.arms, rel=0.05)


@pytest.mark.parametrize("world", [{}, {"supply": 3}], ids=str)
def test_a_class_with_streak_has_the_law_of_its_twin(world):
    rows = rows_of(policy=["second-failure", "k-failure(2)"], horizons=[1, 7, 200], **world)
    for ours, theirs in zip(rows[:3], rows[3:], strict=True):
        assert_row(ours, theirs.regret, np.nan_to_num(theirs.stderr))


def test_a_class_that_takes_arm_plays_in_batches():
    ours, theirs = rows_of(
        policy=["late-ucb", "ucb"], horizons=60, supply=5, batch=7, replicates=400
    )
    assert_row(ours, theirs.regret, theirs.stderr)
    with pytest.raises(twotarget.InputError, match=r"batches.*update\(self, reward, arm\)"):
        rows_of(policy="second-failure", horizons=60, batch=7)


@pytest.mark.parametrize(
    ("mine", "twin"),
    [
        ("my-ucb(6)", "ucb(6)"),
        ("late-ucb", "ucb(6)"),
        ("my-moss", "moss"),
        ("steady", "schedule([2,0,9])"),
    ],
)
def test_a_users_agent_makes_its_twins_choices_across_a_save(mine, twin):
    played = []
    for policy in (mine, twin):
        agent, rng = twotarget.agent(policy, 200), np.random.default_rng(0)
        played.append(in_batches(agent, rng, 10, 4) + in_batches(through_json(agent), rng, 30, 4))
    assert played[0] == played[1]


def test_a_class_without_arm_has_an_agent_for_one_pull_at_a_time():
    agent = twotarget.agent("second-failure", supply=9)
    assert arms_played(agent, "1101") == "0000"
    agent = through_json(agent)
    assert arms_played(agent, "0 00 1") == "0112"
    agent.select()
    with pytest.raises(RuntimeError, match="several pulls waiting"):
        agent.select()


def test_a_class_that_has_changed_is_not_restored():
    agent = twotarget.agent("late-first-failure")
    arms_played(agent, "0010")
    twotarget.policy("late-first-failure")(SecondFailure)
    with pytest.raises(twotarget.InputError, match="no longer makes the choices"):
        through_json(agent)


def test_an_index_gets_a_seeded_rng():
    twotarget.index("roam")(lambda rng: rng.random())
    [row] = rows_of(policy="roam", reservoir="discrete([0.2,0.8])", supply="all", horizons=100)
    assert_row(row, 30)
    assert row.stderr == pytest.approx(0.6 * math.sqrt(98 / 4 / 1000), rel=0.1)


def test_an_index_sees_a_global_as_it_is_now_and_may_not_be_nan():
    scope = {"__name__": "notebook", "SIGN": 1.0}
    twotarget.index("signed")(eval("lambda successes, pulls: SIGN * successes / pulls", scope))
    config = {"policy": "signed", "reservoir": "discrete([0,1])", "supply": "all", "horizons": 10}
    assert rows_of(**config)[0].regret == 1
    scope["SIGN"] = math.nan
    with pytest.raises(twotarget.RunError, match="not a number at pull 3"):
        rows_of(**config)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1\n    return open('f').read()", "p.py:5: Untyped global name 'open'"),
        ("x = 1\n    return pulls.mean()", "p.py:5: Unknown attribute 'mean'"),
        ("return 'high'", "one number"),
    ],
)
def test_an_index_that_does_not_compile_is_refused_with_its_line(body, message):
    write("p.py", f"import twotarget\n@twotarget.index('mine')\ndef mine(pulls):\n    {body}")
    assert message in refusal("run --plugin p.py --policy mine --horizons 10")
