"""A plugin's rows follow its helpers as they are now, however they are imported."""

import sys

import pandas as pd
import pytest

import twotarget
from tests.support import launch, table, write

PLUGIN = """
import sys, twotarget
{header}

@twotarget.policy("mine")
def mine():
    {inside}
    return [{target}]
"""
WAYS = {
    "beside it": ("k.py", "import k", "", "k.TARGET"),
    "in a bare folder": ("lib/k.py", "import lib.k", "", "lib.k.TARGET"),
    "from a bare folder": ("lib/k.py", "from lib import k", "", "k.TARGET"),
    "through a helper": ("lib/k.py", "from lib.other import k", "", "k.TARGET"),
    "on the path": ("far/k.py", "sys.path.insert(0, 'far'); import k", "", "k.TARGET"),
    "late": ("lib/k.py", "", "from lib.k import TARGET", "TARGET"),
    "lazily": ("lib/k.py", "lazy from lib import k", "", "k.TARGET"),
    "by name": ("k.py", "k = __import__('k')", "", "k.TARGET"),
    "by file": ("far/k.py", "import runpy; k = runpy.run_path('far/k.py')", "", "k['TARGET']"),
}


@pytest.mark.parametrize("way", WAYS)
def test_an_edited_helper_gives_new_rows(way):
    file, header, inside, target = WAYS[way]
    write("p.py", PLUGIN.format(header=header, inside=inside, target=target))
    write("lib/other.py", "from . import k")
    for value in (2, 15):
        write(file, f"TARGET = {value}")
        policies = ["mine", f"schedule([{value}])"]
        ours, same = twotarget.run(plugin="p.py", policy=policies, horizons=99, cache=True).regret
        assert ours == same


CLASS = """
import twotarget, lib.k
lazy from math import floor

@twotarget.policy("mine")
class Mine:
    def select(self): return floor(lib.k.arm(self)) if getattr(self, "time", 0) > 40 else 0
    def update(self, reward): self.time = getattr(self, "time", 0) + 1
"""


def test_the_cache_and_the_workers_of_a_later_process_see_the_edit():
    write("p.py", CLASS)
    for arms in (2, 3, 3):
        write("lib/k.py", f"def arm(self): return getattr(self, 'time', 0) % {arms}")
        run = launch(
            "run --plugin p.py --policy mine --horizons 2000 --jobs 2 --no-plot -o out.csv"
        )
        _, errors = run.communicate()
        assert run.returncode == 0, errors
        assert pd.read_csv("out.csv").arms[0] == arms


@pytest.mark.parametrize(
    ("header", "call"),
    [
        ("import helpers", "helpers.sign"),
        ("from helpers import sign", "sign"),
        ("lazy import helpers", "helpers.sign"),
    ],
)
def test_a_helper_of_an_index_is_compiled_as_it_now_is(header, call):
    index = f"@twotarget.index('mine')\ndef mine(successes): return {call}(successes)"
    write("p.py", f"import twotarget\n{header}\n{index}")
    line = "run --plugin p.py --policy mine --reservoir discrete([0,1]) --supply all --horizons 10"
    for sign, regret in (("+", 1), ("-", 9)):
        write("helpers.py", f"def sign(x): return {sign}x")
        assert table(line).regret[0] == regret


def test_each_plugin_gets_the_helper_beside_it():
    for folder, value in (("a", 2), ("b", 15), ("a", 2)):
        write(f"{folder}/p.py", PLUGIN.format(header="import k", inside="", target="k.TARGET"))
        write(f"{folder}/k.py", f"TARGET = {value}")
        assert twotarget.agent("mine", plugin=f"{folder}/p.py").targets == {1: value}


def test_a_module_that_the_user_imported_stays_theirs_and_is_never_cached(monkeypatch):
    write("p.py", PLUGIN.format(header="import theirs", inside="", target="theirs.TARGET"))
    write("theirs.py", "TARGET = 1")
    monkeypatch.syspath_prepend(".")
    monkeypatch.setitem(sys.modules, "theirs", __import__("theirs"))
    for value in (2, 15):
        sys.modules["theirs"].TARGET = value
        policies = ["mine", f"schedule([{value}])"]
        ours, same = twotarget.run(plugin="p.py", policy=policies, horizons=99, cache=True).regret
        assert ours == same
