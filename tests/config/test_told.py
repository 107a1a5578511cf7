"""What a policy is told, the worlds that it meets, and Python objects as values."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twotarget
from tests.support import ROOT, assert_row, cli, refusal, table, write


def run(**config):
    return twotarget.run(config, jobs=1, quiet=True)


def test_a_wrong_prior_is_the_schedule_for_that_reservoir():
    cli("targets --policy tuned --horizons 1000 -o flat.csv")
    policies = ["tuned(reservoir=uniform)", "schedule(file=flat.csv)", "tuned"]
    found = run(reservoir="beta(1,2)", policy=policies, horizons=1000)
    assert found.policy.tolist() == policies
    assert found.regret[0] == found.regret[1] > 1.9 * found.regret[2]


def test_a_told_reservoir_may_be_a_list_or_a_file():
    write("sub/rates.csv", "rate\n0.1\n0.5\n")
    told = "[{name: catalogue, file: rates.csv}, 'discrete([0.1,0.5])', 'beta(1,[2,3])']"
    write("sub/c.yaml", f"horizons: 50\npolicy: {{name: tuned, reservoir: {told}}}")
    cli("run sub/c.yaml --no-plot")
    found = twotarget.run("results/c.json")
    assert found.policy[3] == "tuned(reservoir=beta(1,3))"
    assert found.regret[0] == found.regret[1] != found.regret[2]


def test_a_told_horizon_gives_regret_over_time():
    times, policies = [10, 300, 2000, 5000], ["two-target(horizon=2000)", "two-target(l1=10,l2=94)"]
    found = run(policy=policies, horizons=times, method="exact,simulate")
    told, outright = found[:8], found[8:]
    assert told.regret[::2].tolist() == outright.regret[::2].tolist()
    assert told.limit.isna().all()
    for row, exact in zip(told[1::2].itertuples(), told.regret[::2], strict=True):
        assert_row(row, exact)


def test_all_the_times_come_from_one_set_of_runs():
    cli("run --policy ucb(horizon=3e4) --horizons 10,11,3e4 --replicates 150 --samples s.csv")
    samples = pd.read_csv("s.csv")
    for column in ("regret", "pseudo_regret"):
        steps = np.diff(samples[column].to_numpy().reshape(3, -1), axis=0)
        assert ((steps[0] > -1e-9) & (steps[0] < 1 + 1e-9)).all()


@pytest.mark.parametrize(
    ("policy", "hint"),
    [
        ("thompson(arms=30,alpha=1,beta=5)", "prior=fitted"),
        ("thompson(arms=30,reservoir=uniform)", "prior=fitted"),
        ("two-target(l1=5,l2=50,alpha=7)", "alpha"),
        ("two-target(alpha=1,beta=1,reservoir=uniform)", "reservoir"),
        ("two-target-anytime(horizon=9)", "regret over time"),
        ("ucb(arms=3,horizon=9)", "regret over time"),
        ("empirical-cbt(reservoir=uniform)", "reservoir"),
        ("optimal(reservoir=uniform)", "reservoir"),
    ],
)
def test_being_told_what_changes_nothing_is_refused(policy, hint):
    message = refusal(f"run --policy '{policy}' --horizons 10")
    assert "would change nothing" in message
    assert hint in message


def test_what_a_policy_does_use_is_accepted():
    policies = (
        "thompson(3,fitted,reservoir=beta(1,9)), moss(3,horizon=99), ucb(reservoir=beta(1,2))"
    )
    assert run(policy=policies, horizons=27, replicates=9).arms[2] == 9
    assert len(run(policy="k-failure(reservoir=beta(1,9))", supply=3, horizons=9)) == 1


@pytest.mark.parametrize("policy", ["empirical-cbt", "k-failure", "two-target", "tuned"])
def test_once_the_arms_run_out_a_policy_still_knows_only_what_it_is_told(policy):
    told = ["uniform", "beta(4,250)"][policy == "tuned"]
    tail = {"alpha": 1, "beta": 1} if policy == "two-target" else {}
    entry = {"name": policy, **tail}
    world = {"reservoir": "beta(4,250)", "supply": 20, "horizons": 3000}
    plain, stated = run(policy=[entry, entry | {"reservoir": told}], **world).itertuples()
    assert_row(plain, stated.regret, stated.stderr)
    agent = twotarget.agent(entry, 3000, "beta(4,250)", supply=20)
    assert agent.state()["prior"] == ([4, 250] if policy == "tuned" else [1, 1])


@pytest.mark.parametrize("policy", ["schedule(0)", "k-failure(2)", "cbt"])
def test_what_targets_writes_is_read_back(policy):
    cli(f"targets --policy {policy} --horizons 500 -o s.csv")
    found = run(policy=[policy, "schedule(file=s.csv)"], horizons=500).regret
    assert found[0] == found[1]


def test_a_file_with_no_tests_keeps_the_first_arm():
    write("s.csv", "reservoir,policy,m,horizon,label,failure,target\n")
    assert run(policy="schedule(file=s.csv)", horizons=8).regret[0] == pytest.approx(4)


def test_computed_rows_on_a_catalogue_of_counts_have_a_range():
    items = {"name": "catalogue", "file": ROOT / "configs" / "synthetic-items.csv"}
    found = run(reservoir=items, policy="tuned,optimal,bound,greedy", horizons=500)
    ranged = found[:3]
    assert (ranged.successes_low < ranged.successes).all()
    assert (ranged.successes_high / ranged.successes).between(1, 1.5).all()
    assert found.successes_low.isna().tolist() == [False] * 3 + [True]
    assert (
        "500 rows"
        in cli(f"run --reservoir catalogue({items['file']}) --policy tuned --horizons 9").stderr
    )


def test_a_file_of_several_schedules_is_refused():
    for flags in ("--horizons 50,500", "--horizons 50 --policy two-target,k-failure(9)"):
        cli(f"targets {flags} -o s.csv")
        assert "one schedule" in refusal("run --policy schedule(file=s.csv) --horizons 9")


def test_worlds_are_swept_and_only_the_papers_is_exact():
    found = table("run --horizons 50 --supply 2,1000 --batch 1,5 --replicates 3000")
    assert found[["supply", "batch"]].to_numpy().tolist() == [[2, 1], [2, 5], [1000, 1], [1000, 5]]
    assert set(found.method) == {"simulate"}
    assert found.lower_bound.isna().all()
    [plain] = table("run --horizons 50 --batch 1").itertuples()
    assert plain.method == "exact"
    # So large a supply never runs out, and its best arm is 1/1001 short of perfect.
    assert_row(found.iloc[2], plain.regret - 50 / 1001)
    assert (found.successes + found.regret)[:2].tolist() == pytest.approx(
        [50 * 2 / 3] * 2, rel=1e-5
    )


@pytest.mark.parametrize("supply", ["all", 4])
def test_a_pool_within_a_supply(supply):
    """Each arm is pulled once, so the regret is against the best that exists."""
    world = {"reservoir": "discrete([0.1,0.5,0.5,0.9])", "supply": supply, "horizons": 2}
    [row] = run(**world, policy="greedy(arms=2)", replicates=4000).itertuples()
    best = 0.9 if supply == "all" else 0.9 - 0.4 * (0.75**4 + 0.25**4)
    assert_row(row, 2 * (best - 0.5))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("supply: 0", 'c.yaml:2: supply: "0" is below'),
        ("supply: 2.5", "not a whole number"),
        ("supply: 1e7", "above the limit of 2e6"),
        ("supply: all", "c.yaml:2: supply: all needs a list of equally likely means"),
        ("supply: all\nreservoir: discrete([0.1,0.2],[1,2])", "equally likely"),
        ("batch: 0", 'c.yaml:2: batch: "0" is below'),
        ("batch: all", "not a whole number"),
        ("batch: 2\nmethod: exact", "no exact method with a finite supply or batches"),
        ("batch: 2\npolicy: optimal", "only for an endless supply"),
        ("batch: 2\ngame: spam", "c.yaml:2: batch: "),
        ("supply: 2\ngame: spam", "c.yaml:2: supply: "),
    ],
)
def test_a_world_that_makes_no_sense_is_refused(line, message):
    write("c.yaml", f"horizons: 10\n{line}")
    assert message in refusal("run c.yaml")


def test_python_objects_are_values():
    @twotarget.policy("mine")
    def mine(first: int = 2):
        return {1: first, 3: 9}

    schedules = [twotarget.Schedule({1: 2, 3: 9}), mine, {"name": mine, "first": 2, "label": "a"}]
    found = run(reservoir=stats.beta(1, b=2), policy=[*schedules, "schedule([2,0,9])"], horizons=99)
    assert found.policy[:2].tolist() == ["schedule(targets=[2,9],failures=[1,3])", "mine"]
    [expected] = run(reservoir="beta(1,2)", policy="mine", horizons=99).regret
    assert found.regret.tolist() == pytest.approx([expected] * 4, rel=1e-8)
    assert twotarget.agent(twotarget.Schedule([math.inf])).targets == {1: 2**62}
    for value, message in ((len, "no policy"), (stats.binom(1, 0.5), "continuous distribution")):
        with pytest.raises(twotarget.InputError, match=message):
            run(reservoir=value, horizons=9)
