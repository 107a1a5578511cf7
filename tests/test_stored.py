"""What users stored with a released version opens whole. Add samples here; never change one."""

import numpy as np
import pytest

import twotarget
from tests.support import ROOT, cli
from twotarget.output import files, results

STORED = sorted((ROOT / "tests" / "stored").glob("*/*.yaml"))


@pytest.mark.parametrize("config", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_config_manifest_and_csv_still_open(config):
    csv, manifest = config.with_suffix(".csv"), config.with_suffix(".json")
    stored = results.read_csv(csv)
    cell = [*results.problem_columns(stored), *results.CELL, "method"]
    for source in (config, manifest):
        fresh = twotarget.run(source, quiet=True)
        assert fresh[cell].astype(str).equals(stored[cell].astype(str))
        allowed = 4 * np.hypot(fresh.stderr, stored.stderr).fillna(0) + 1e-8 * stored.regret
        assert ((fresh.regret - stored.regret).abs() <= allowed).all()
    assert files.is_ours(csv)
    assert files.is_ours(manifest)
    cli(f"plot {csv} -o figure.png")
