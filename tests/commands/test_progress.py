"""The progress bar, on a stand-in for a terminal."""

import io
import re
import sys
import time

import pytest

import twotarget
from twotarget import progress
from twotarget.commands.classify import classify
from twotarget.running.tasks import Task


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def attach(monkeypatch):
    def attach(screen):
        monkeypatch.setattr(progress, "DELAY", 0.02)
        monkeypatch.setattr(sys, "stderr", screen)
        return screen

    return attach


def test_the_clock_moves_during_one_long_task(attach):
    screen, deadline = attach(Terminal()), time.monotonic() + 20
    with progress.progress_bar("Running", quiet=False) as report:
        report(10, 0)
        while not re.search(r"00:(?!00)\d\d gone", screen.getvalue()):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_the_time_left_shows_before_any_run_has_finished(attach, monkeypatch):
    screen = attach(Terminal())
    monkeypatch.setattr(Task, "perform", lambda task: time.sleep(0.3) or 1 / 0)
    with pytest.raises(twotarget.RunError):
        twotarget.run(policy="thompson", horizons=1e8, jobs=1)
    assert re.search(r"about \d+:\d\d:\d\d left", screen.getvalue())  # Hours, for 1e11 pulls.


def test_the_forecast_moves_from_the_guess_to_the_measured_pace():
    forecast = progress.Forecast(pace=1, planned=3000)
    assert forecast.left(100) == 2900
    forecast.finished, forecast.measured = 1000, 3000
    assert forecast.left(3000) == pytest.approx(6000, rel=0.01)
    assert forecast.left(10_000) > 0
    assert progress.Forecast(pace=None, planned=9).left(5) is None


def test_classify_shows_its_progress(attach, monkeypatch):
    screen = attach(Terminal())
    monkeypatch.setattr("twotarget.games.classify.observable", lambda *pair: not time.sleep(0.15))
    classify(None, {"game": ["spam(0.123)"]}, None, force=False)
    assert re.search(r"Judging neighbours +[1-9]\d%", screen.getvalue())


@pytest.mark.parametrize(("screen", "shown"), [(Terminal, True), (io.StringIO, False)])
def test_a_runs_progress_shows_on_a_terminal_and_not_in_a_log(screen, shown, attach, monkeypatch):
    attach(screen())
    perform = Task.perform
    monkeypatch.setattr(Task, "perform", lambda task: time.sleep(0.3) or perform(task))
    twotarget.run(horizons=10, jobs=1)
    assert ("Running" in sys.stderr.getvalue()) == shown
