"""Compiled code is kept on disk, and that never changes a result."""

import resource
import shutil
from functools import partial
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, cli, launch, table
from twotarget.bandit.policies import POLICIES

LINE = "run --policy cbt --horizons 50 --jobs 1 -o -"


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Runs a process that must give the right rows, and gives what numba's cache did."""
    expected = cli(LINE).stdout
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "compiled"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")

    def log(**options):
        csv, log = launch(LINE, **options).communicate()
        assert csv == expected
        return log

    return log


def test_a_full_disk_or_a_damaged_file_costs_only_time(log):
    full_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
    assert "data saved" not in log(preexec_fn=full_disk)
    assert "data saved" in log()
    [index], [code] = Path().rglob("*.nbi"), Path().rglob("*.nbc")
    index.write_bytes(b"")
    assert "data saved" in log()
    whole = code.read_bytes()
    code.write_bytes(whole[:4096] + bytes(4096) + whole[8192:])
    assert "data saved" in log()
    assert "data saved" not in log()


def test_an_edit_to_another_file_compiles_a_kernel_again(log, monkeypatch):
    shutil.copytree(ROOT / "twotarget", "twotarget", ignore=shutil.ignore_patterns("__pycache__"))
    assert "data saved" in log()  # `python -m` finds the copy, in the working folder.
    with Path("twotarget/limits.py").open("a") as file:
        file.write("EDITED = True\n")
    assert "data saved" in log()


@pytest.mark.parametrize("world", ["", "--supply 5 --batch 3"])
def test_without_the_compiler_every_kernel_runs_in_python(world, monkeypatch):
    policies = ",".join(name for name in POLICIES if name not in ("schedule", "optimal"))
    line = f"run --policy {policies} --horizons 12 --replicates 2 --jobs 1 {world}"
    compiled = table(line)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    csv, errors = launch(f"{line} -o -").communicate()
    assert not errors
    for ours, theirs in zip(pd.read_csv(StringIO(csv)).itertuples(), compiled.iloc, strict=True):
        assert ours.regret == pytest.approx(theirs.regret), ours.policy
