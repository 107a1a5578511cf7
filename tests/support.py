"""What many tests share."""

import io
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import twotarget
from twotarget.bandit.agent import Agent
from twotarget.bandit.jobs import PlayJob
from twotarget.bandit.policies import POLICIES
from twotarget.bandit.rules.base import Search
from twotarget.bandit.rules.users_class import UsersClass
from twotarget.cli import main

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
PLUGIN = ROOT / "examples" / "my_policies.py"

CALLS = ["schedule([1,4,9])" if name == "schedule" else name for name in POLICIES]
PLAYABLE = [call for call in CALLS if call not in ("optimal", "bound")]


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


def rule_of(call, horizon, world):
    """The rule that `run` would play in this world."""
    name, _, targets = call.partition("(")
    values = {"targets": json.loads(targets[:-1])} if targets else {}
    rule = POLICIES[name].rule(world, horizon, values, horizon)
    return rule.finish(rule.find(horizon)) if isinstance(rule, Search) else rule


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
        UsersClass(Seeded, {}, {}, takes_rng=True), world, world.reservoir.fitted(), shared=True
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


def arms_played(agent, rewards):
    """The arm at each pull. Spaces in the rewards mark where a new arm is expected."""
    played = ""
    for reward in rewards.replace(" ", ""):
        played += str(agent.select())
        agent.update(int(reward))
    return played


def in_batches(agent, rng, batches, size):
    """The arms played, on results that come in a shuffled order."""
    played = []
    for _ in range(batches):
        played += (arms := [agent.select() for _ in range(size)])
        for arm in rng.permutation(arms):
            agent.update(rng.random() < 0.3 + arm % 4 / 5, arm=arm)
    return played


def through_json(agent):
    return twotarget.agent(state=json.loads(json.dumps(agent.state(), allow_nan=False)))


def reference_rows(name):
    known = pd.read_csv(REFERENCE / name).itertuples()
    return [pytest.param(r, id=f"{r.reservoir[:12]}-{r.policy}-{r.horizon}") for r in known]
