"""Imports run one way."""

import ast
import tomllib
from importlib.util import resolve_name

import pytest

from tests.support import ROOT

OLD_PICKLES = ROOT / "twotarget" / "bandit" / "agents.py"
"""Old pickles fix where it is. Nothing of ours imports it, and it is above every layer."""

BASE = {"arrays", "compiled", "errors", "job", "limits", "progress", "race", "registry", "versions"}
MAY_IMPORT = {
    "bandit": set(),
    "games": set(),
    "sheets": set(),
    "catalogue": {"sheets"},
    "config": {"bandit"},
    "plan": {"bandit", "games", "sheets", "catalogue", "config"},
    "running": {"config", "plan"},
    "output": {"games", "sheets", "config", "plan", "running"},
    "commands": {"bandit", "games", "config", "plan", "running", "output"},
}


BANDIT_BASE = {"reservoirs", "roots", "theory", "world"}
IN_BANDIT_MAY_IMPORT = {
    "reservoirs": set(),
    "rules": set(),
    "exact": {"rules"},
    "stopping": {"rules", "exact"},
    "empirical": {"rules", "stopping"},
    "simulate": {"rules", "exact"},
    "policies": {"rules", "exact", "stopping", "empirical"},
}
SIMULATES_ITSELF = ROOT / "twotarget" / "bandit" / "policies" / "gittins.py"
"""It finds how many arms to try by pilot runs."""


def layers(source, package, within="twotarget."):
    """The parts of twotarget, or of a folder in it, that the source imports, in any spelling."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return {name.removeprefix(within).split(".")[0] for name in names if name.startswith(within)}


@pytest.mark.parametrize(
    "source",
    [
        "import twotarget.games.cells",
        "from twotarget import games",
        "lazy from twotarget import games",
        "from twotarget.games.cells import Cells",
        "def late():\n from ..games import cells",
    ],
)
def test_every_spelling_of_an_import_is_seen(source):
    assert layers(source, "twotarget.bandit") == {"games"}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_each_layer_imports_only_those_below(layer):
    found = set()
    for path in (ROOT / "twotarget" / layer).rglob("*.py"):
        if path == OLD_PICKLES:
            continue
        found |= layers(path.read_text("utf-8"), ".".join(path.parent.relative_to(ROOT).parts))
    assert layer in found
    assert found - {layer} <= BASE | MAY_IMPORT[layer]


@pytest.mark.parametrize("layer", IN_BANDIT_MAY_IMPORT)
def test_so_do_the_layers_inside_bandit(layer):
    paths = list((ROOT / "twotarget" / "bandit" / layer).glob("*.py"))
    assert paths
    for path in paths:
        found = layers(path.read_text("utf-8"), f"twotarget.bandit.{layer}", "twotarget.bandit.")
        allowed = {layer, "simulate", "estimate"} if path == SIMULATES_ITSELF else {layer}
        assert found <= allowed | BANDIT_BASE | IN_BANDIT_MAY_IMPORT[layer], path.name


def test_a_plain_install_can_stop_its_workers():
    """loky needs psutil for that wherever there is no pgrep, as in slim containers."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert any(name.startswith("psutil") for name in project["dependencies"])
