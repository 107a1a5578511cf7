"""The product as a user installs it, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT


@pytest.mark.wheel
def test_a_built_wheel_draws_figure_1():
    subprocess.run([sys.executable, "-m", "build", "--outdir", "dist", ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    subprocess.run(["env/bin/pip", "install", "-q", *Path("dist").glob("*.whl")], check=True)
    for line in (
        "init configs",
        "run configs/figure1.yaml",
        "targets --policy tuned --horizons 99",
    ):
        subprocess.run(["env/bin/twotarget", *line.split()], check=True)
    assert Path("results/figure1.png").is_file()
    assert Path("configs/synthetic-items.csv").is_file()

    refused = subprocess.run(
        ["env/bin/twotarget", "run", "--horizons", "9", "--scheduler", "127.0.0.1:1"],
        capture_output=True,
    )
    assert refused.returncode == 2
    assert b"[cluster]" in refused.stderr
