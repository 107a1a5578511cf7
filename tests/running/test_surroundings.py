"""Machines and programs that are unlike a developer's."""

import errno
import fcntl
import multiprocessing
import pwd
import sys
from pathlib import Path

import pytest

import twotarget
from tests.support import cli, refusal, snapshot
from twotarget.output.files import claim
from twotarget.running.workers import cluster, local


def test_a_user_with_no_home_folder_runs_with_no_cache(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    cli("run --horizons 10 --no-plot -o a.csv")
    assert sorted(map(str, snapshot())) == ["a.csv", "a.json"]


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_file_system_with_no_flock_is_written_and_still_guarded(monkeypatch):
    def flock(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)
    line = "run --horizons 10 --no-plot -o a.csv"
    with claim([Path("a.csv")], [], force=False):
        assert "another twotarget run" in refusal(line)
    cli(line)
    assert sorted(map(str, snapshot())) == ["a.csv", "a.json"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_run_inside_a_pool_stays_in_its_process(monkeypatch):
    monkeypatch.setattr(local, "WORTH_PROCESSES", 0)
    config = {"horizons": 1e6, "method": "simulate", "replicates": 50_000}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(twotarget.run, [config], {"jobs": 2}).get(timeout=60)
    assert found.replicates[0] == 50_000


def test_a_worker_on_another_python_refuses_before_it_opens_the_work():
    with pytest.raises(twotarget.RunError, match=rf"python 3\.{sys.version_info.minor}, not 3\.9;"):
        cluster._perform_if_same(b"another version's bytecode", cluster._code() | {"python": "3.9"})
