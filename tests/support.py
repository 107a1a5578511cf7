"""What many tests share."""

import io
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import twotarget
from twotarget.bandit.agents import Agent
from twotarget.bandit.jobs import PlayJob
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.cli import main

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
PLUGIN = ROOT / "examples" / "my_policies.py"


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cli(line, status=0):
    """Run a command in this process. Any traceback fails the test."""
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def launch(line, **options):
    """Start a command as a process of its own."""
    command = [sys.executable, "-m", "twotarget", *shlex.split(line)]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def rows_of(**config):
    return list(twotarget.run(config, jobs=1, quiet=True).itertuples())


def table(line):
    return pd.read_csv(io.StringIO(cli(f"{line} -o -").stdout))


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(line):
    """The one-line message of a command that exits 2 and changes no file."""
    before = snapshot()
    result = cli(line, status=2)
    assert snapshot() == before
    assert not result.stdout
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def by_engine(rule, world, horizons, runs, shared=False):
    """Regret, arms and realised regret, by horizon and run, as `run` would simulate them."""
    job = PlayJob(rule, world, world.reservoir.fitted(), shared)
    return job.sample(horizons, np.random.default_rng(0), runs)[:, [0, 1, -1]]


def by_agent(rule, world, horizons, runs):
    """The same, by the rule's agent, one pull at a time."""

    class Seeded(Agent):
        def __init__(self, rng):
            super().__init__(rule, world.supply, prior, rng.integers(2**62))

    prior = world.reservoir.fitted()
    job = PlayJob(
        UsersClass(Seeded, {}, {}, random=True), world, world.reservoir.fitted(), shared=True
    )
    return job.sample(horizons, np.random.default_rng(1), runs)[:, [0, 1, -1]]


def assert_mean(samples, expected, stderr=0.0):
    """Within four combined standard errors."""
    allowed = 4 * np.hypot(np.std(samples, ddof=1) / np.sqrt(len(samples)), stderr)
    assert abs(np.mean(samples) - expected) <= allowed + 1e-9


def assert_same_mean(samples, others):
    assert_mean(samples, np.mean(others), np.std(others, ddof=1) / np.sqrt(len(others)))


def assert_row(row, expected, stderr=0.0):
    """An exact row to 1e-8, and a simulated one within four combined standard errors."""
    if row.method == "exact":
        assert abs(row.regret - expected) <= 1e-8 * abs(expected) + 1e-12
    else:
        assert abs(row.regret - expected) <= 4 * np.hypot(row.stderr, stderr) + 1e-12
