"""The stored formats: what each file holds, and that earlier files still open."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import twotarget
from tests.support import ROOT, cli, write
from twotarget.output import files, manifest, results
from twotarget.output.columns import RESULTS, RESULTS_1
from twotarget.plan.problem import Subject

FORMAT_1 = ROOT / "tests" / "stored" / "format-1"


def tally(found=None, horizon=10, **columns):
    job = SimpleNamespace(columns=lambda n, regret: {"exponent": 0.5}, findings=lambda: found)
    columns = {"reservoir": "uniform", "policy": "p", "label": ""} | columns
    return SimpleNamespace(
        subject=Subject(columns, horizon, job, "", "", ""),
        statistics={"regret": 1 / 3},
        samples=np.array([[1.5, 2.5], [1.0, 2.0]]),
    )


def table_of(*tallies):
    cells = [SimpleNamespace(method="exact") for _ in tallies]
    return results.table(cells, tallies)


@pytest.mark.parametrize(
    ("supply", "kind"), [(None, "Int64"), (10**17 + 1, "Int64"), ("all", "object")]
)
def test_a_table_survives_its_csv(supply, kind):
    winner = tally(policy="ucb(c=2)", best_of="ucb(c=[0.1,2])", supply=supply, batch=5)
    table = table_of(winner, tally(supply=3), tally())
    assert table.supply.dtype == kind
    first = write("a.csv", results.to_csv(table)).read_text().splitlines()[1]
    assert first.startswith("uniform,ucb(c=2),,10,,exact,")
    assert first.endswith(f',{supply or ""},5,,,"ucb(c=[0.1,2])",0.5,,')
    pd.testing.assert_frame_equal(results.read_csv(Path("a.csv")), table, check_exact=True)
    assert files.is_ours(Path("a.csv"))


def test_samples_hold_both_regrets_and_the_world():
    tallies = [tally(supply="all", label="a,\nb"), tally(batch=7)]
    path = write("s.csv", "".join(results.samples_csv(table_of(*tallies), tallies)))
    assert path.read_text() == (
        "reservoir,policy,m,horizon,label,replicate,regret,pseudo_regret,supply,batch\n"
        'uniform,p,,10,"a,\nb",1,1.0,1.5,all,\nuniform,p,,10,"a,\nb",2,2.0,2.5,all,\n'
        "uniform,p,,10,,1,1.0,1.5,,7\nuniform,p,,10,,2,2.0,2.5,,7\n"
    )
    assert files.is_ours(path)


def test_format_1_gains_its_exponents_and_anytime_limits():
    bandit, game = (results.read_csv(FORMAT_1 / f"{name}.csv") for name in ("bandit", "game"))
    assert list(bandit) == ["reservoir", *RESULTS]
    assert list(bandit.exponent[bandit.reservoir == "beta(1,2)"]) == pytest.approx([2 / 3] * 13)
    assert bandit.exponent[bandit.reservoir != "beta(1,2)"].isna().all()
    assert list(game.exponent) == pytest.approx([2 / 3, 2 / 3, 1 / 2, 1 / 2])

    cli("run --policy two-target-anytime,cbt --horizons 1,100 --replicates 9 --no-plot -o a.csv")
    pd.read_csv("a.csv")[["reservoir", *RESULTS_1]].to_csv("old.csv", index=False)
    limits = list(results.read_csv(Path("old.csv")).anytime_limit)
    assert limits == pytest.approx([2, 2, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("supply", [None, 9])
def test_an_older_table_gains_what_a_run_says_of_told_or_nothing(supply):
    settled = ["tuned", "thompson(prior=fitted)", "greedy(arms=3)", "ucb-air"]
    walks = ["cbt", "two-target", "two-target(l1=1)", "two-target(l1=1,l2=9)", "k-failure"]
    world = {"supply": supply} if supply else {}
    policies = [*settled, *walks, "greedy"]
    fresh = twotarget.run(policy=policies, horizons=20, replicates=2, jobs=1, **world)
    told = ["reservoir", "moments", "nothing", "tail", "tail", "tail", "tail", "nothing", "nothing"]
    assert list(fresh.told) == [*told, "nothing" if supply else "tail"]
    expected = [*told[:4], *[""] * len(walks), "nothing"] if supply else [*told, ""]
    assert list(results.complete(fresh.drop(columns="told")).told) == expected
    assert set(results.complete(fresh.drop(columns="told").assign(policy="mine")).told) == {""}


def test_stored_files_gain_told():
    bandit, game = (results.read_csv(FORMAT_1 / f"{name}.csv") for name in ("bandit", "game"))
    assert set(bandit.told[bandit.policy == "optimal"]) == {"reservoir"}
    assert set(bandit.told[bandit.policy != "optimal"]) == {"nothing"}
    assert set(game.told) == {""}
    worlds = results.read_csv(FORMAT_1.with_name("format-2") / "worlds.csv")
    assert list(worlds.told[:6:2]) == ["reservoir", "reservoir", "nothing"]


def test_a_format_1_manifest_is_the_same_experiment():
    shutil.copytree(FORMAT_1, "old")
    cli("run old/bandit.yaml --no-plot -o old/bandit.csv")
    assert json.loads(Path("old/bandit.json").read_text())["format_version"] == 3
    assert not Path("old/previous").exists()


def test_findings_are_stated_once_unless_they_are_a_cells_own():
    same = [tally({"top": 1}, n) for n in (10, 20)]
    differing = [tally({"top": n}, n, reservoir="other", batch=2) for n in (10, 20, 20)]
    planned = [*same, *differing, tally(reservoir="nothing"), tally(reservoir="searched")]
    finished = [*planned[:-1], tally({"worst": 3}, reservoir="searched")]
    assert manifest.findings(planned, finished) == [
        {"reservoir": "uniform", "top": 1},
        {"reservoir": "other", "policy": "p", "horizon": 10, "batch": 2, "top": 10},
        {"reservoir": "other", "policy": "p", "horizon": 20, "batch": 2, "top": 20},
        {"reservoir": "searched", "policy": "p", "horizon": 10, "worst": 3},
    ]
