"""A user's compiled function gives what Python would, from its source as it is now."""

import importlib
import sys

import pytest

import twotarget
from tests.support import refusal, rows_of, write

TWO_ARMS = {"reservoir": "discrete([0,1])", "supply": "all", "horizons": 10, "replicates": 3}


def plugin(body, header=""):
    signature = "def mine(successes, pulls, time, horizon, k: int = 2, bonus=[0.0, 0.5, 0.25]):"
    code = f"import math, twotarget\n{header}\n@twotarget.index('mine')\n{signature}\n    {body}"
    return write("p.py", code)


@pytest.fixture(autouse=True)
def forget_modules():
    yield
    for name in ("helpers", "edited"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "claim",
    [
        "abs(100 * time**-1 - 100 / time) + abs(horizon**-k - 0.01) < 1e-12",
        "abs(math.log((time + 10**6)**4) - 4 * math.log(time + 10**6)) < 1e-9",
        "(time + 10**7) * (time + 10**7) * (time + 10**7) > 1e21 and bonus[time % 3] < 1",
        "bonus[(k * time) % 3] < 1 and time**-1 > 0 and sum([i for i in range(k**2)]) == 6",
    ],
)
def test_whole_numbers_behave_as_in_python(claim):
    """The index prefers the good arm just if the claim holds."""
    plugin(f"return successes if {claim} else -successes")
    assert twotarget.run(TWO_ARMS, policy="mine", plugin="p.py").regret[0] == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return bonus[int(pulls) - 1] + successes", "IndexError.* at pull 6"),
        ("return successes + 1 // (time - 5)", "ZeroDivisionError.* at pull 5"),
        ("return successes + bonus[time**30 % 3]", "too large for compiled code.* at pull 5"),
        ("return successes + time**30 % 3", "too large for compiled code.* at pull 4"),
    ],
)
def test_what_has_no_right_answer_stops_the_run(body, message):
    plugin(body)
    with pytest.raises(twotarget.RunError, match=message):
        twotarget.run(TWO_ARMS, policy="mine", plugin="p.py")


@pytest.mark.parametrize(
    ("header", "draw"),
    [
        ("import numpy as np", "np.random.random()"),
        ("from numpy import random", "random.beta(1, 1)"),
        ("from numpy.random import normal", "normal()"),
        ("import random", "random.random()"),
        ("import numpy\ndef noise(): return numpy.random.rand()", "noise()"),
    ],
)
def test_randomness_that_no_seed_controls_is_refused(header, draw):
    plugin(f"return successes + {draw}", header)
    assert "the argument rng" in refusal("run --plugin p.py --policy mine --horizons 10")


def test_a_reloaded_module_gives_new_rows(monkeypatch):
    monkeypatch.syspath_prepend(".")
    code = "import twotarget\n@twotarget.index('mine')\ndef mine(successes): return {}successes"
    write("edited.py", code.format(""))
    module = importlib.import_module("edited")
    assert rows_of(**TWO_ARMS, policy="mine")[0].regret == 1
    write("edited.py", code.format("-"))
    importlib.reload(module)
    assert rows_of(**TWO_ARMS, policy="mine")[0].regret == 9


def test_scipys_special_functions_by_any_import():
    header = "import scipy.special\nfrom scipy import special\nfrom scipy.special import betaincinv"
    claim = "abs(special.betainc(2, pulls, betaincinv(2, pulls, 0.3)) - 0.3) < 1e-12"
    claim += " and scipy.special.digamma(1) < 0 and special.xlogy(0, 0) == 0 < special.ndtri(0.6)"
    plugin(f"return successes if {claim} else -successes", header)
    assert twotarget.run(TWO_ARMS, policy="mine", plugin="p.py").regret[0] == 1
    plugin("return sici(pulls)[0]", "from scipy.special import sici")
    assert "sici does not give one real number" in refusal(
        "run --plugin p.py --policy mine --horizons 10"
    )
