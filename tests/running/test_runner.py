"""A row depends only on the seed and its cell, and finished work is kept."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import twotarget
from tests.support import cli, table, write
from twotarget.running import cache
from twotarget.running.tasks import BLOCK_SIZES, Task, blocks
from twotarget.running.workers import local

MIXED = "run --policy two-target,two-target-anytime,greedy,tuned --horizons 30,1000"
MIXED += " --method exact,simulate"
COUNTING = """
import twotarget

@twotarget.policy("counting")
class Counting:
    time = 0
    def select(self): return 0
    def update(self, reward):
        self.time += 1
        if self.time == 20:
            with open("runs.log", "a") as log:
                log.write(".")
"""


@pytest.fixture
def performed(monkeypatch):
    """The tasks that were worked out rather than recalled."""
    tasks, perform = [], Task.perform
    monkeypatch.setattr(Task, "perform", lambda task: tasks.append(task) or perform(task))
    return tasks


def csv(line):
    cli(f"{line} --no-plot --quiet -o out.csv")
    return Path("out.csv").read_bytes()


def cache_files():
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob("twotarget/*"))


@pytest.mark.parametrize("largest", BLOCK_SIZES)
def test_more_replicates_keep_the_earlier_blocks(largest):
    fewer, more = (list(blocks(largest, 0, count)) for count in (9001, 70_000))
    assert [run for block in more for run in block] == list(range(70_000))
    assert fewer[:-1] == more[: len(fewer) - 1]
    assert list(blocks(largest, 1000, 70_000)) == [block for block in more if block.start >= 1000]


@pytest.mark.parametrize("runs", [{"replicates": 1500}, {"precision": 0.02}])
def test_a_row_does_not_depend_on_its_company(runs):
    policies = ["two-target", "two-target-anytime", "ucb", "optimal"]
    together = twotarget.run(
        policy=policies, horizons=[20, 64, 300], method="exact,simulate", quiet=True, **runs
    )
    for row in together[together.horizon == 64].itertuples():
        alone = twotarget.run(policy=row.policy, horizons=64, method=row.method, **runs)
        assert alone.equals(together.loc[[row.Index]].reset_index(drop=True))


def test_seeds_share_no_stream_and_leave_numpys_state_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    samples = []
    for seed in (1, 2):
        cli(f"run --horizons 1e8 --method simulate --replicates 2000 --seed {seed} --samples s.csv")
        samples += [pd.read_csv("s.csv").regret.to_numpy().reshape(2, 1000)]
    correlations = np.corrcoef(np.vstack(samples))[np.triu_indices(4, 1)]
    assert np.abs(correlations).max() < 4 / np.sqrt(1000)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_statistics_are_those_of_the_samples():
    cli("run --horizons 500 --method exact,simulate --replicates 2345 --samples s.csv --no-plot")
    row, runs = pd.read_csv("results/run.csv").iloc[1], pd.read_csv("s.csv")
    assert row.replicates == len(runs) == 2345
    quiet = runs.pseudo_regret
    expected = [quiet.mean(), quiet.sem(), *runs.regret.quantile([0.05, 0.5, 0.95])]
    assert row[["regret", "stderr", "q05", "median", "q95"]].tolist() == pytest.approx(expected)
    assert row.ci_high - row.regret == pytest.approx(1.961 * row.stderr, rel=1e-4)


def test_precision_runs_until_the_interval_is_narrow_enough():
    loose, tight = (
        table(f"run --horizons 1000 --method simulate --precision {p}").iloc[0]
        for p in ("0.5", "0.3%")
    )
    assert loose.replicates == 1000
    assert 0.002 < (tight.ci_high - tight.regret) / tight.regret <= 0.003


def test_precision_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr("twotarget.config.settings.MAX_REPLICATES", 5000)
    line = "run --horizons 10 --method simulate --precision 1e-6"
    assert table(line).replicates[0] == 5000
    assert "precision 1e-06 was not reached" in cli(f"{line} --quiet -o -").stderr


@pytest.mark.parametrize("runs", ["--replicates 3000", "--precision 0.01"])
def test_processes_give_the_same_bytes(runs, monkeypatch, performed):
    alone = csv(f"{MIXED} {runs} --jobs 1 --fresh")
    here = len(performed)

    # Left to itself, so short a run would be over before a second process was ready.
    start = local.Local._start_processes
    monkeypatch.setattr(local, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(
        local.Local, "_start_processes", lambda self: (start(self), self._ready[0].result())
    )
    assert csv(f"{MIXED} {runs} --jobs 2 --fresh") == alone
    assert len(performed) < 2 * here


def test_only_what_is_new_is_computed(performed):
    first = csv(f"{MIXED} --jobs 1")
    performed.clear()
    assert csv(f"{MIXED} --jobs 1") == first
    assert not performed

    extended = csv(f"{MIXED} --policy cbt --replicates 2000 --jobs 1")
    assert all(t.subject.columns["policy"] == "cbt" or t.runs.start >= 1000 for t in performed)
    assert extended == csv(f"{MIXED} --policy cbt --replicates 2000 --fresh")


def test_who_uses_the_cache():
    csv(f"{MIXED} --fresh")
    cli(f"{MIXED} -o -")
    twotarget.run(horizons=10)
    assert not cache_files()
    twotarget.run(horizons=10, cache=True)
    assert cache_files()


def test_a_damaged_or_unwritable_cache_costs_only_time(monkeypatch):
    expected = csv(MIXED)
    stored = cache_files()
    contents = [path.read_bytes() for path in stored]
    for i, path in enumerate(stored):  # Cut short, one bit flipped, or another entry's bytes.
        path.write_bytes(
            [contents[i][:50], contents[i][:-1] + bytes([contents[i][-1] ^ 1]), contents[i - 1]][
                i % 3
            ]
        )
    assert csv(MIXED) == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(write("a file", "").resolve()))
    assert csv(MIXED) == expected


def test_the_cache_is_bounded_and_keeps_what_is_used():
    store = cache.Cache(most_bytes=200_000)
    for i in range(100):
        store.put(str(i), np.full(1000, i))
        assert store.get("0")[0] == 0
    store.trim()
    assert sum(path.stat().st_size for path in cache_files()) <= 200_000
    assert store.get("1") is None


def test_nothing_stale_is_reused(monkeypatch, performed):
    line = "run --reservoir catalogue(items.csv) --policy k-failure --horizons 8"
    for rate in (0.25, 0.5):
        write("items.csv", f"rate\n{rate}")
        csv(line)
        assert pd.read_csv("out.csv").successes[0] == 8 * rate
    monkeypatch.setattr(cache, "source_digest", lambda: "another version")
    csv(line)
    assert len(performed) == 3


def test_a_changed_helper_of_a_plugin_counts_as_a_change(monkeypatch):
    monkeypatch.syspath_prepend(".")
    write("p.py", COUNTING + "\ndef later():\n    from outer_helper import x")
    write("outer_helper.py", "import inner_helper")
    for text, total in (("x = 1", 5), ("x = 1", 5), ("x = 2", 10)):
        write("inner_helper.py", text)
        csv("run --plugin p.py --policy counting --horizons 20 --jobs 1 --replicates 5")
        assert len(Path("runs.log").read_text()) == total


def test_a_changed_plugin_is_run_again():
    line = "run --plugin p.py --policy counting --horizons 20 --jobs 1 --replicates"
    for text, replicates, total in (
        (COUNTING, 10, 10),
        (COUNTING, 20, 20),
        (COUNTING + "#", 20, 40),
    ):
        write("p.py", text)
        csv(f"{line} {replicates}")
        assert len(Path("runs.log").read_text()) == total
