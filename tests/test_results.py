"""The committed results are what the code gives today."""

import json

import numpy as np
import pandas as pd
import pytest

import twotarget
from tests.support import ROOT
from twotarget.config.settings import Config
from twotarget.output import columns, manifest, results
from twotarget.plan.cells import Plan

pytestmark = pytest.mark.results

CONFIGS = [path.stem for path in sorted((ROOT / "configs").glob("*.yaml"))]


@pytest.mark.parametrize("name", CONFIGS)
def test_results_are_of_todays_configs(name):
    plan = Plan.of(
        Config.of(manifest.open_config(ROOT / "configs" / f"{name}.yaml"), {}), quiet=True
    )
    assert json.loads((ROOT / "results" / f"{name}.json").read_text())["config"] == plan.record()
    assert (ROOT / "results" / f"{name}.png").is_file()


@pytest.mark.parametrize("name", [*CONFIGS, "sweep"])
def test_rows_hold(name):
    """Exact rows to 1e-8, and simulated ones against fewer runs from another seed."""
    stored = results.read_csv(ROOT / "results" / f"{name}.csv")
    runs = max(100, int(stored.replicates.fillna(0).max()) // 10)
    record = json.loads((ROOT / "results" / f"{name}.json").read_text())["config"]
    config = {"config": ROOT / "results" / f"{name}.json", "seed": 1, "replicates": runs, "jobs": 1}
    untuned = [entry for entry in record.get("policy", []) if "best" not in entry]
    parts = [twotarget.run(**config, policy=untuned or None, quiet=True)]
    # With so few runs another setting might win, so each winner is run as it stands.
    winners = stored[stored.best_of != ""]
    for row in winners.astype(object).where(winners.notna(), None).itertuples():
        place = {key: getattr(row, key) for key in ("policy", "m", *columns.WORLD)}
        if len(record["reservoir"]) > 1:
            place["reservoir"] = row.reservoir
        parts.append(twotarget.run(**config, **place, horizons=row.horizon, quiet=True))
    fresh = pd.concat(parts, ignore_index=True)
    stored = pd.concat([stored[stored.best_of == ""], winners], ignore_index=True)
    cell = [*columns.problem_columns(stored), *columns.CELL, *columns.WORLD, "method"]
    assert fresh[cell].astype(str).equals(stored[cell].astype(str))

    exact = stored.method != "simulate"
    for column in columns.MEASURES:
        np.testing.assert_allclose(fresh[column][exact], stored[column][exact], rtol=1e-8)
    # The stored runs are the more numerous, so they give the spread of both.
    stderr = stored.stderr * np.sqrt(1 + stored.replicates.astype(float) / runs)
    assert ((fresh.regret - stored.regret).abs() <= 4 * stderr)[~exact].all()
