"""The progress bar, on a stand-in for a terminal."""

import io
import re
import sys
import time

import pytest

from twotarget import progress
from twotarget.commands.classify import classify


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    def attach(delay):
        monkeypatch.setattr(progress, "DELAY", delay)
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    return attach


def test_the_clock_moves_during_one_long_task(terminal):
    screen, deadline = terminal(delay=0.05), time.monotonic() + 20
    with progress.progress_bar("Running", quiet=False) as report:
        report(10, 0)
        while not re.search(r"00:(?!00)\d\d gone", screen.getvalue()):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_classify_shows_its_progress(terminal, monkeypatch):
    screen = terminal(delay=0.01)
    monkeypatch.setattr("twotarget.games.classify.observable", lambda *pair: not time.sleep(0.15))
    classify(None, {"game": ["spam(0.123)"]}, None, force=False)
    assert "Judging neighbours  50%" in screen.getvalue()
