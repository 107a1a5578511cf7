"""`best: true`: each policy at its best setting, without flattering it."""

import numpy as np
import pytest

import twotarget
from tests.support import cli, refusal, write
from twotarget.race import Race
from twotarget.running.tasks import Task

GRID = {"name": "ucb", "c": [0.01, 0.03, 0.1, 0.3, 0.5, 1, 2, 4], "arms": [2, 5, 10, 20, 32]}


def test_a_race_finds_the_least_mean():
    rng, means = np.random.default_rng(0), np.linspace(1, 0, 40) ** 0.5
    race = Race(40, 50)
    while not race.over:
        race.record(rng.normal(means[race.left], 0.5 / np.sqrt(len(race.runs))))
    assert race.winner == 39


def test_the_winner_is_named_measured_afresh_and_cheap_to_find(monkeypatch):
    tasks, perform = [], Task.perform
    monkeypatch.setattr(Task, "perform", lambda task: tasks.append(task) or perform(task))
    config = {"horizons": 200, "replicates": 400}
    [row] = twotarget.run(config, policy=GRID | {"best": True}, jobs=1).itertuples()
    assert sum(len(task.runs) for task in tasks) <= 40 * 400 / 5
    whole = twotarget.run(config, policy=GRID, jobs=1).set_index("policy")
    assert row.best_of == "ucb(arms=[2,5,10,20,32],c=[0.01,0.03,0.1,0.3,0.5,1,2,4])"
    assert (row.regret, row.replicates) == (whole.regret[row.policy], 400)
    assert row.ci_low <= whole.ci_high.min()


def test_the_winner_among_equals_is_not_flattered():
    """Each arm is pulled once whatever c is, so all settings are alike and the truth is 2.5."""
    entry = {"name": "ucb", "arms": 5, "c": list(range(1, 21)), "best": True}
    worlds = {"horizons": 5, "batch": range(1, 41), "replicates": 20}
    found = twotarget.run(policy=entry, **worlds, jobs=1)
    assert abs(found.regret.mean() - 2.5) < 4 * found.regret.sem()


def test_exact_settings_are_compared_exactly_for_each_reservoir_and_horizon():
    write(
        "c.yaml",
        "reservoir: [uniform, beta(1,2)]\nhorizons: [1e3, 1e4]\nm: 2..12\n"
        "policy: {name: two-target, best: true}",
    )
    cli("run c.yaml --no-plot")
    found = twotarget.run("results/c.json")
    whole = twotarget.run("c.yaml", policy="two-target").groupby(
        ["reservoir", "horizon"], sort=False
    )
    assert found.m.tolist()[:3] == [3, 5, 5]
    assert found.regret.tolist() == whole.regret.min().tolist()


@pytest.mark.parametrize(
    ("entry", "horizons", "said"),
    [
        ("two-target, m: [2, 3, 4]", "1e4", "at horizon 10000 has the largest m in its list"),
        ("two-target, m: [8, 9, 10]", "100,1000", "(and 1 more like it) has the smallest m"),
        ("two-target, m: [2, 3, 4]", "1000", ""),
        (
            "k-failure, k: [2, 3]",
            "100",
            "k-failure(k=2) on uniform at horizon 100 has the smallest",
        ),
        ("k-failure, k: [1, 2]", "100", ""),  # There is no smaller k.
    ],
)
def test_a_winner_at_the_end_of_its_list_is_reported(entry, horizons, said):
    write("c.yaml", f"policy: {{name: {entry}, best: true}}")
    notes = cli(f"run c.yaml --horizons {horizons} --no-plot --quiet").stderr
    assert said in notes
    assert notes.count("a longer list may do better") == bool(said)


def test_a_games_policy_is_tuned_the_same_way():
    entry = {"name": "neighbourhood-watch", "delta": [1e-30, 0.1], "best": True}
    assert len(twotarget.run(game="spam", policy=entry, opponent=[0.5, 0.5], horizons=50)) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("policy: {name: ucb, best: true}", "no parameter has a list"),
        ("policy: {name: ucb, c: [1, 2], best: maybe}", "unknown value"),
        ("reservoir: {name: beta, a: [1, 2], b: 1, best: true}", "only a policy"),
    ],
)
def test_refusals(line, message):
    write("c.yaml", f"horizons: 10\n{line}")
    assert message in refusal("run c.yaml")
