import json
import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest

import twotarget
from tests.support import PLAYABLE, PLUGIN, ROOT, arms_played, in_batches, through_json, write
from twotarget.bandit.policies import POLICIES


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


@pytest.mark.parametrize("policy", PLAYABLE)
@pytest.mark.parametrize("supply", [None, 3])
def test_an_agent_can_be_saved_in_mid_run(policy, supply):
    agent = twotarget.agent(policy, horizon=500, supply=supply)
    in_batches(agent, np.random.default_rng(0), 30, 4)
    waiting = [agent.select(), agent.select()]
    futures = []
    for one in (through_json(agent), pickle.loads(pickle.dumps(agent)), agent):
        one.update(1, arm=waiting[0])
        one.update(0)
        futures.append((in_batches(one, np.random.default_rng(1), 60, 3), one.state()))
    assert futures[0] == futures[1] == futures[2]
    assert max(futures[0][0]) < (supply or 500)


@pytest.mark.parametrize("policy", ["tuned", "thompson(prior=fitted)", "schedule(file=s.csv)"])
def test_a_saved_agent_needs_none_of_its_files(policy):
    files = [write("rates.csv", "rate\n0.1\n0.2\n0.6\n"), write("s.csv", "failure,target\n2,3\n")]
    agent = twotarget.agent(policy, 300, "catalogue(rates.csv)", supply=5)
    for file in files:
        file.unlink()
    played = [
        in_batches(one, np.random.default_rng(0), 50, 2) for one in (through_json(agent), agent)
    ]
    assert played[0] == played[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tool": "other"}, "what an agent's state"),
        ({"format_version": 99}, "newer twotarget"),
        ({"record": {}}, "damaged"),
        ({"record": {"successes": [1], "failures": [], "waiting": []}}, "damaged"),
        ({"record": {"successes": [], "failures": [], "waiting": [4]}}, "damaged"),
        ({"memory": {"arm": "x"}}, "damaged"),
        ({"memory": None}, "damaged"),
        ({"prior": [0, 1]}, "damaged"),
        ({"supply": -3}, "damaged"),
    ],
)
def test_a_bad_state_is_refused(change, message):
    with pytest.raises(twotarget.InputError, match=message):
        twotarget.agent(state=twotarget.agent("two-target", 10).state() | change)


@pytest.mark.parametrize("policy", ["k-failure", "empirical-cbt", "ucb", "thompson"])
def test_a_state_with_arms_that_do_not_exist_is_refused(policy):
    agent = twotarget.agent(policy, 99, supply=9, seed=0)
    arms_played(agent, "0" * 6)
    state = agent.state()
    for change in ({"supply": 2}, *({"memory": state["memory"] | {"arm": x}} for x in (-1, 6))):
        with pytest.raises(twotarget.InputError, match="damaged"):
            twotarget.agent(state=state | change)


@pytest.mark.parametrize("change", [{"supply": 3}, {"arm": -1}], ids=str)
def test_so_is_such_a_state_of_format_2(change):
    state = json.loads((ROOT / "tests/stored/format-2/tuned.json").read_text())
    (state if "supply" in change else state["memory"]).update(change)
    with pytest.raises(twotarget.InputError, match="damaged"):
        twotarget.agent(state=state)


@pytest.mark.parametrize(
    "policy",
    [f"{name}(reservoir=beta(1,30))" for name in ("k-failure", "empirical-cbt")]
    + ["thompson(prior=fitted)"],
)
def test_a_restored_agent_has_its_prior(policy):
    """Under Beta(1, 30), 3 of 9 is better than 1 of 2. Under a flat prior it is worse."""
    state = twotarget.agent(policy, 99, "beta(1,30)", supply=2, seed=0).state()
    state["record"] = {"successes": [1, 3], "failures": [1, 6], "waiting": [], "time": 11}
    state["memory"] = state["memory"] if policy.startswith("thompson") else None
    agent = through_json(twotarget.agent(state=state))
    assert np.mean([agent.select() for _ in range(400)]) > 0.6


@pytest.mark.parametrize("policy", PLAYABLE)
def test_a_cancelled_pull_counts_for_nothing(policy):
    played, rewards = [], "".join(np.random.default_rng(0).choice(["0", "1"], 150))
    for loses_results in (False, True):
        agent, arms = twotarget.agent(policy, 150, seed=0), []
        for time, reward in enumerate(rewards):
            if loses_results and time % 3 == 0:
                agent.cancel(agent.select())
            arms.append(arms_played(agent, reward))
        assert not agent.state()["record"]["waiting"]
        played.append(arms)
    assert played[0] == played[1] or agent.rule.draws


def test_only_a_waiting_pull_can_be_cancelled():
    agent = twotarget.agent("ucb(3)")
    assert [agent.select() for _ in range(4)] == [0, 1, 2, 0]
    agent.cancel(0)
    agent.cancel(np.int64(2))
    assert agent.state()["record"]["waiting"] == [1, 0]
    for arm in (2, 7, None, [0]):
        with pytest.raises(RuntimeError, match="is waiting"):
            agent.cancel(arm)


def test_results_in_any_order_cost_the_same_work():
    """A search through the waiting pulls would compare the arm with nearly all of them."""

    class Counted(int):
        comparisons, __hash__ = 0, int.__hash__

        def __eq__(self, other):
            Counted.comparisons += 1
            return int(self) == other

    agent = twotarget.agent("ucb(20)")
    for arm in sorted((agent.select() for _ in range(4000)), reverse=True):
        agent.update(1, arm=Counted(arm))
    assert agent.state()["record"]["successes"] == [200] * 20
    assert Counted.comparisons < 3 * 4000


@pytest.mark.parametrize("policy", ["my-ucb", "three-target", "rising-run", "growing-patience"])
def test_an_agent_of_a_users_policy_pickles_with_its_code(policy, monkeypatch):
    built_in = dict(POLICIES)
    agent = twotarget.agent(policy, 300, plugin=PLUGIN)
    arms_played(agent, "0110" * 9)
    saved = pickle.dumps(agent)
    monkeypatch.setattr(POLICIES, "_entries", built_in)
    assert arms_played(pickle.loads(saved), "100" * 50) == arms_played(agent, "100" * 50)
    assert policy not in POLICIES


def test_a_pickle_names_no_class_of_ours():
    names = {arg for _, arg, _ in pickletools.genops(pickle.dumps(twotarget.agent("ucb", 99)))}
    assert [name for name in names if str(name).startswith("twotarget.")] == ["twotarget.pickles"]


def test_ucb_air_goes_on_adding_arms():
    agent = twotarget.agent("ucb-air")
    arms_played(agent, "10" * 2500)
    assert len(agent.state()["record"]["failures"]) == 71  # ⌈√5000⌉


def test_a_schedule_keeps_its_arm_through_a_batch_and_reads_the_results_in_order():
    for rewards, next_arm in (([0, 1, 1], 1), ([1, 1, 0], 0)):
        agent = twotarget.agent("single-target(2)")
        assert [agent.select() for _ in rewards] == [0, 0, 0]
        for reward in rewards:
            agent.update(reward, arm=0)
        assert agent.select() == next_arm


def test_once_the_arms_run_out_the_best_posterior_mean_is_played():
    # Under Beta(1, 3): 0 of 1 is 1/5, 2 of 3 is 3/7, and 1 of 2 is 1/3, as is 2 of 5.
    agent = twotarget.agent("k-failure(reservoir=beta(1,3))", supply=3)
    assert arms_played(agent, "0 110 10 000 0") == "0" + "111" + "22" + "111" + "2"


def test_a_rising_schedule_tests_its_arm_at_each_refresh():
    twotarget.policy("rising")(lambda time: [2 if time < 6 else 9])
    agent = twotarget.agent("rising")
    rewards = "110111 11110 " + "1" * 9 + "0" * 3000
    assert arms_played(agent, rewards) == expected_arms(rewards)


def test_a_seed_repeats_a_random_agent():
    agents = [twotarget.agent("thompson(arms=9)", seed=seed) for seed in (1, 1, 2, None, None)]
    assert len({arms_played(agent, "10" * 50) for agent in agents}) == 4


@pytest.mark.parametrize("reward", [2, -1, 0.5, "1", None, float("nan"), pd.NA, [1], np.ones(1)])
def test_a_bad_reward_is_refused_and_changes_nothing(reward):
    agent = twotarget.agent("k-failure", 10)
    agent.select()
    with pytest.raises(ValueError, match="0 or 1"):
        agent.update(reward)
    agent.update(np.False_)
    assert agent.select() == 1


def test_an_update_needs_a_selection():
    agent = twotarget.agent("two-target", 10)
    assert agent.select() == 0
    with pytest.raises(RuntimeError, match="arm 1"):
        agent.update(1, arm=1)
    agent.update(1.0)
    with pytest.raises(RuntimeError, match="select"):
        agent.update(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policy": "two-target"}, "needs a horizon"),
        ({"policy": "ucb"}, "needs a horizon"),
        ({"policy": "thompson(arms=3,alpha=1)"}, "would change nothing"),
        ({"policy": "optimal", "horizon": 10}, "reference curve"),
        ({"horizon": 10, "state": {}}, "give no others"),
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
