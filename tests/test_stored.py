"""What users stored with a released version opens whole. Add samples here; never change one."""

import gzip
import json
import pickle

import numpy as np
import pytest

import twotarget
from tests.support import PLUGIN, ROOT, cli
from twotarget.output import columns, files, results

STORED = sorted((ROOT / "tests" / "stored").glob("*/*.yaml"))
FORMAT_1 = ROOT / "tests" / "stored" / "format-1"
AGENTS = [
    pytest.param(path.with_name(name), future, id=name)
    for path in sorted(FORMAT_1.parent.glob("*/agents.json"))
    for name, future in json.loads(path.read_text()).items()
]
NEAR_TIES = {"gittins.json": 71}
"""The tables of gittins have changed, as the changelog says. At this pull two arms' indices are
0.50101 and 0.50100, and their order is the other way round."""


@pytest.mark.parametrize(("path", "future"), AGENTS)
def test_a_saved_agent_plays_on_as_it_would_have(path, future):
    if ".pickle" in path.suffixes:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            loaded = pickle.load(file)
    else:
        loaded = twotarget.agent(state=json.loads(path.read_text()), plugin=PLUGIN)
        assert loaded.state()["record"] == json.loads(path.read_text())["record"]
    for agent in (twotarget.agent(state=json.loads(json.dumps(loaded.state()))), loaded):
        played = []
        for reward in future["rewards"]:
            played.append(str(agent.select()))
            agent.update(int(reward))
        same = slice(NEAR_TIES.get(path.name))
        assert played[same] == future["arms"].split()[same]


def test_a_stored_schedule_is_a_policy():
    policies = [{"name": "schedule", "file": FORMAT_1 / "targets.csv"}, "optimal"]
    stored, least = twotarget.run(reservoir="beta(1,2)", policy=policies, horizons=300).regret
    assert least < stored < 1.01 * least


@pytest.mark.parametrize("config", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_config_manifest_and_csv_still_open(config):
    csv, manifest = config.with_suffix(".csv"), config.with_suffix(".json")
    stored = results.read_csv(csv)
    cell = [*columns.problem_columns(stored), *columns.CELL, "method"]
    for source in (config, manifest):
        fresh = twotarget.run(source, quiet=True)
        assert fresh[cell].astype(str).equals(stored[cell].astype(str))
        allowed = 4 * np.hypot(fresh.stderr, stored.stderr).fillna(0) + 1e-8 * stored.regret
        # The changelog says that these results are different now.
        changed = stored.iloc[:, 0].str.contains("catalogue") | stored.policy.str.contains("greedy")
        assert ((fresh.regret - stored.regret).abs() <= allowed)[~changed].all()
    assert files.is_ours(csv)
    assert files.is_ours(manifest)
    cli(f"plot {csv} -o figure.png")
    assert all(f"n = {n}" in cli(f"table {csv}").stdout for n in set(stored.horizon))
