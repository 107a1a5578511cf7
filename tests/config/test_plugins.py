import numpy as np
import pytest

import twotarget
from tests.support import PLUGIN, assert_row, cli, refusal, table, write


def test_a_schedule_function_gets_all_three_engines():
    exact, simulated = table(
        f"run --plugin {PLUGIN} --policy three-target --m 4 --horizons 1e4 --method exact,simulate"
    ).itertuples()
    assert_row(simulated, exact.regret)
    assert twotarget.agent("three-target", 20_000, m=4).targets == {1: 21, 4: 200, 16: 1600}
    assert "three-target(m=3, alpha?, beta?)" in cli("list").stdout


def test_the_example_class_by_hand():
    """In 3 pulls: arm 1 goes at its first failure, and arm 2 cannot go before pull 3."""
    second_pull = 1 / 2 * 1 / 3 + 1 / 2 * 1 / 2
    third_pull = 1 / 3 * 1 / 4 + 2 / 3 * 1 / 2
    [row] = twotarget.run(
        plugin=PLUGIN, policy="growing-patience", horizons=3, replicates=5000, jobs=1
    ).itertuples()
    assert_row(row, 1 / 2 + second_pull + third_pull)


def test_the_example_rising_schedule_has_regret_of_order_root_n():
    found = twotarget.run(plugin=PLUGIN, policy="rising-run", horizons=[1e4, 1e6], jobs=1)
    assert found.scaled_regret.between(1.8, 2.5).all()


def test_a_class_gets_its_parameters_and_a_seeded_rng():
    @twotarget.policy("roam")
    class Roam:
        def __init__(self, rng, horizon, arms=2):
            self.choices = iter(rng.integers(arms, size=horizon))

        def select(self):
            return next(self.choices)

        def update(self, reward):
            assert reward in (0, 1)

    found = twotarget.run(policy="roam(arms=[1,5])", horizons=200, replicates=200, jobs=1)
    assert found.arms.tolist() == [1, 5]
    assert_row(found.iloc[1], 100)
    assert found.equals(
        twotarget.run(policy="roam(arms=[1,5])", horizons=200, replicates=200, jobs=1)
    )


def test_a_policy_that_is_redefined_is_never_served_from_the_cache():
    for target in (0, 5):
        twotarget.policy("mine")(lambda horizon, target=target: [target])
        found = twotarget.run(
            policy=["mine", f"schedule([{target}])"], horizons=50, cache=True
        ).regret
        assert found[0] == found[1]
    twotarget.policy("array")(lambda: np.array([5.0]))
    assert twotarget.run(policy="array", horizons=50).regret[0] == found[0]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def broken(:", "SyntaxError"),
        ("\n1 / 0", "ZeroDivisionError: division by zero (p.py:3)"),
        ("pass", "registers nothing"),
        ("@policy\ndef mine(): ...", "needs a name"),
        ("@policy('cbt')\ndef mine(): ...", "is built in"),
        ("@policy('mine')\nclass Mine: ...", "needs a select method"),
        ("@policy('mine')\ndef mine(m=0.5): ...", "another name"),
        ("@policy('mine')\ndef mine(): return 3", "must return a Schedule"),
        ("@policy('mine')\ndef mine(): return [1.5]", "whole number"),
        ("@policy('mine')\ndef mine(): return {}[0]", "KeyError: 0 (p.py:3)"),
    ],
)
def test_a_bad_plugin_is_refused(code, message):
    write("p.py", f"from twotarget import policy\n{code}")
    assert message in refusal("run --plugin p.py --policy mine --horizons 10")


@pytest.mark.parametrize(
    ("body", "message"), [("return 'a'", "an arm's number"), ("1 / 0", "(p.py:4)")]
)
def test_a_failure_at_the_first_pull_is_refused_and_a_later_one_exits_1(body, message):
    code = "import twotarget\n@twotarget.policy('mine')\nclass Mine:\n def select(self): {}\n"
    code += (
        " time = 0\n def update(self, reward):\n  self.time += 1\n  self.time > 50 and self.late"
    )
    write("p.py", code.format(body))
    assert message in refusal("run --plugin p.py --policy thompson,mine --horizons 1e8")
    write("p.py", code.format("return 0"))
    assert "late' (p.py:8)" in cli("run --plugin p.py --policy mine --horizons 99", status=1).stderr


def test_a_plugin_that_is_not_used_is_refused():
    assert "would change nothing" in refusal(f"run --plugin {PLUGIN} --horizons 10")


NATURAL = """
from dataclasses import dataclass
from typing import TYPE_CHECKING
import twotarget
from beside_it import FIRST
if TYPE_CHECKING:
    from numpy.random import Generator
print("loading")

@twotarget.policy("quota")
@dataclass
class Quota:
    rng: Generator
    leave: list[int]
    arm: int = 0
    def select(self): return self.arm
    def update(self, reward):
        if self.leave:
            self.arm = self.leave.pop()

@twotarget.policy("own")
def own(tail=None, C=1, alpha=0.5, later=(1, 5)):
    print("planning")
    return [FIRST + C + (tail.alpha if tail else 0), *later]
"""


@pytest.mark.parametrize("future", ["from __future__ import annotations", ""])
def test_plugins_as_people_write_them(future):
    write("code/p.py", future + NATURAL)
    write("code/beside_it.py", "FIRST = 2")
    run = "run --plugin code/p.py --horizons 50 --policy"
    assert table(f"{run} quota([1,2,3]) --replicates 20").arms[0] == 4
    found = table(f"{run} own(C=1..2,alpha=9,later=[7,8]),schedule([4,7,8])")
    assert found.policy[1] == "own(C=2,alpha=9,later=[7,8])"
    assert found.regret[0] == found.regret[2]
    assert len(table(f"{run} own --reservoir uniform(0,0.5)")) == 1
