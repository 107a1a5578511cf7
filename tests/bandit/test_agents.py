import pickle

import numpy as np
import pytest

import twotarget


def arms_played(agent, rewards):
    """The arm at each pull. Spaces in the rewards mark where a new arm is expected."""
    played = ""
    for reward in rewards.replace(" ", ""):
        played += str(agent.select())
        agent.update(int(reward))
    return played


def expected_arms(rewards):
    return "".join(str(arm) * len(life) for arm, life in enumerate(rewards.split()))


def test_algorithm_1_by_hand():
    # n = 32 and m = 2 give the targets ⌊16^(1/3)⌋ = 2 and 2·√16 = 8.
    rewards = (
        "0 "  # No success at the first failure.
        "10 "  # One is too few.
        "110111110 "  # Two pass, but seven at the second failure are too few.
        "1110111110000"  # Eight pass, and nothing drops the arm after that.
    )
    assert arms_played(twotarget.agent("two-target", 32, m=2), rewards) == expected_arms(rewards)


def test_algorithm_2_by_hand():
    # With m = 2 the targets after pull t are ⌊t^(1/3)⌋ and ⌊2√t⌋.
    rewards = (
        "0 "  # t = 1: L1 = 0 is below 1.
        "1010 "  # t = 3: L1 = 1 passes. t = 5: L2 = 2 is below 4.
        "10 "  # t = 7: L1 = 1 still passes...
    ).strip() + (
        "11111110"  # t = 15: L2 = 8 passes 7, and the first target is not looked at...
        "1 "  # ...until t = 16, when L1 = 1 is below 2, although the pull succeeded.
        "1110111111110"  # t = 20: L1 = 3 passes. t = 29: L2 = 11 passes 10.
        "0011101 "  # Failures no longer count. At t = 36 the second target reaches 12.
        "1"
    )
    agent = twotarget.agent("two-target-anytime", m=2)
    assert arms_played(agent, rewards) == expected_arms(rewards)


@pytest.mark.parametrize(
    "policy",
    [
        "two-target",
        "two-target-anytime",
        "single-target",
        "k-failure(3)",
        "cbt",
        "tuned",
        "schedule([1,5])",
    ],
)
def test_an_agent_can_be_pickled_in_mid_run(policy):
    rewards = "".join(map(str, np.random.default_rng(0).binomial(1, 0.7, 400)))
    agent = twotarget.agent(policy, horizon=1000)
    arms_played(agent, rewards[:200])
    agent.select()
    copy = pickle.loads(pickle.dumps(agent))
    for one in (agent, copy):
        one.update(1)
    assert arms_played(copy, rewards[200:]) == arms_played(agent, rewards[200:])
    assert copy.select() > 0


@pytest.mark.parametrize("reward", [2, -1, 0.5, "1", None, float("nan"), [1], np.ones(1)])
def test_a_bad_reward_is_refused_and_changes_nothing(reward):
    agent = twotarget.agent("k-failure", 10)
    agent.select()
    with pytest.raises(ValueError, match="0 or 1"):
        agent.update(reward)
    agent.update(np.False_)
    assert agent.select() == 1


def test_an_update_needs_a_selection():
    agent = twotarget.agent("two-target", 10)
    assert agent.select() == agent.select() == 0
    agent.update(1.0)
    with pytest.raises(RuntimeError, match="select"):
        agent.update(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policy": "two-target"}, "needs a horizon"),
        ({"policy": "ucb", "horizon": 10}, "schedule policies"),
        ({"policy": "cbt", "horizon": 10, "m": 3}, "unknown cbt parameter"),
        ({"horizon": 10, "m": [2, 3]}, "one value"),
        ({"horizon": 0.5}, "whole number"),
    ],
)
def test_what_an_agent_cannot_be(arguments, message):
    with pytest.raises(twotarget.InputError, match=message):
        twotarget.agent(**arguments)


def test_a_schedule_keeps_only_the_tests_that_bind():
    assert twotarget.Schedule([0, 3, 2, 3, 7.0]).tests() == {2: 3, 5: 7}
    for bad in ([-1], [1.5], [float("nan")], {0: 1}, ["3"]):
        with pytest.raises(twotarget.InputError, match="whole number"):
            twotarget.Schedule(bad)
