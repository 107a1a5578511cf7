"""Imports run one way."""

import ast

import pytest

from tests.support import ROOT

BASE = {"arrays", "compiled", "errors", "job", "registry"}
MAY_IMPORT = {
    "bandit": BASE,
    "games": BASE,
    "experiment": BASE | {"bandit", "games"},
    "commands": BASE | {"bandit", "games", "experiment"},
}


def imported(path):
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    modules = [node.module.split(".") for node in nodes if isinstance(node, ast.ImportFrom)]
    return {parts[1] for parts in modules if parts[0] == "twotarget" and parts[1:]}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_each_layer_imports_only_those_below(layer):
    found = set().union(*map(imported, (ROOT / "twotarget" / layer).rglob("*.py")))
    assert layer in found
    assert found - {layer} <= MAY_IMPORT[layer]


@pytest.mark.parametrize(
    "name", ["runner", "tasks", "tally", "workers/__init__", "cache", "results"]
)
def test_the_runner_knows_no_policy_and_no_game(name):
    assert not imported(ROOT / "twotarget" / "experiment" / f"{name}.py") & {"bandit", "games"}
