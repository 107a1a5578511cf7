"""Machines and programs that are unlike a developer's."""

import pwd

from tests.support import cli, snapshot


def test_a_user_with_no_home_folder_runs_with_no_cache(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    cli("run --horizons 10 --no-plot -o a.csv")
    assert sorted(map(str, snapshot())) == ["a.csv", "a.json"]
