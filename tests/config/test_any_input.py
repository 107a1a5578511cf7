"""Any config, call form or catalogue gives a result or a clean refusal.

Inputs are sound ones with an occasional fault, and each test checks that many get to a result.
"""

import json
from contextlib import suppress
from functools import partial

import numpy as np
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import twotarget
from tests.support import write
from twotarget.bandit.policies import POLICIES
from twotarget.config.keys import KEYS

ODD = [
    "",
    "-1",
    "1e400",
    "1e-400",
    "nan",
    "inf",
    "1/0",
    "0,5",
    "[]",
    "[[1]]",
    "é",
    "\0",
    "..",
    "(",
    "'",
]
COUNTS, CHANCES = ["1", "2", "3", "17", "[1,2]", "2..3"], ["0", "1e-6", "1/3", "0.5", "0.999", "1"]
SHAPES = ["1e-3", "0.5", "1", "17"]
SOUND = {
    **dict.fromkeys(["l1", "l2", "target", "k", "rounds", "arms", "horizon"], COUNTS),
    **dict.fromkeys(["a", "b", "alpha", "beta"], SHAPES),
    **dict.fromkeys(["c", "cost"], CHANCES),
    **dict.fromkeys(["m", "prices", "actions"], ("2", "3")),
    "low": CHANCES[:3],
    "high": CHANCES[3:],
    "means": ["[0]", "[1]", "[0,1]", "[0.5,0.5,1e-6]"],
    "targets": ["[0]", "[1,inf]", "[3,2,17]"],
    "prior": ["flat", "fitted"],
    "reservoir": ["beta(1,2)", "discrete([0,1])"],
}


def mostly(sound, faulty=ODD):
    return st.integers(0, 9).flatmap(lambda luck: st.sampled_from(faulty if luck == 9 else sound))


def calls(name, needed=(), optional=()):
    def text(values):
        return f"{name}({','.join(f'{key}={value}' for key, value in values.items())})"

    keys = st.lists(st.sampled_from(optional), max_size=2) if optional else st.just([])
    return keys.flatmap(
        lambda chosen: st.fixed_dictionaries({k: mostly(SOUND[k]) for k in [*needed, *chosen]})
    ).map(text)


def policy_calls(name):
    optional = [key for key in POLICIES[name].parameters if key in SOUND and key != "targets"]
    return calls(name, ["targets"] * (name == "schedule"), optional)


policies = st.sampled_from(list(POLICIES)).flatmap(policy_calls)
reservoirs = (
    calls("beta", "ab") | calls("uniform", (), ["low", "high"]) | calls("discrete", ["means"])
)


def check(configs, examples):
    """Every result must make sense, and at least a third of the inputs must give one."""
    results = []

    @settings(max_examples=examples)
    @given(configs)
    def one(config):
        results.append(False)
        with suppress(twotarget.InputError):
            found = twotarget.run(
                config() if callable(config) else config, replicates=3, jobs=1, quiet=True
            )
            assert np.isfinite(found.regret).all()
            assert (found.regret >= -1e-9).all()
            assert (found.arms.isna() | found.arms.between(1 - 1e-9, found.horizon + 1e-9)).all()
            results[-1] = True

    one()
    assert np.mean(results) > 1 / 3


def test_any_policy_call_in_any_world():
    keys = {
        "policy": policies,
        "reservoir": st.sampled_from(["uniform", "beta(0.2,4)", "discrete([0,1])"]),
        "horizons": st.sampled_from([1, 2, 40]),
        "method": st.just("exact,simulate"),
    }
    check(
        st.fixed_dictionaries(keys, optional={"supply": mostly(COUNTS), "batch": mostly(COUNTS)}),
        200,
    )


def test_any_reservoir_call():
    names = st.sampled_from([name for name in POLICIES if name != "schedule"])
    keys = {"policy": names, "reservoir": reservoirs, "horizons": st.just([1, 30])}
    check(st.fixed_dictionaries(keys | {"method": st.just("exact,simulate")}), 100)


def test_any_game_call():
    games = (
        calls("spam", (), ["cost"])
        | calls("full-information", (), ["actions"])
        | calls("dynamic-pricing", ["prices"], ["cost"])
    )
    keys = {"game": games, "opponent": mostly(["worst", "worst", "0.5,0.5"])}
    check(st.fixed_dictionaries(keys | {"horizons": st.just([1, 5])}), 20)


CONFIG = {
    "reservoir": [{"name": "beta", "a": 1, "b": [2]}],
    "policy": ["cbt", {"name": "two-target", "label": "ours"}],
    "horizons": {"from": 2, "to": 9},
    "m": [3],
}
words = st.sampled_from(
    [*ODD, *COUNTS, *KEYS, "name", "label", "<<", "file", "beta", "cbt", "auto"]
)
trees = st.recursive(
    words, lambda x: st.lists(x, max_size=3) | st.dictionaries(words, x, max_size=3), max_leaves=6
)


def test_any_tree():
    sound = st.sampled_from([*CONFIG.items(), ("seed", 1), ("batch", [2]), ("plot", "arms")])
    changes = st.tuples(sound, st.one_of(sound, st.tuples(st.sampled_from(list(KEYS)), trees)))
    seeds = st.integers(0, 99)  # So that sound configs are as many as faulty ones.
    configs = st.builds(lambda pairs, seed: CONFIG | {"seed": seed} | dict(pairs), changes, seeds)
    check(configs | configs.map(lambda tree: partial(write, "c.yaml", json.dumps(tree))), 200)


def typos(text, marks, prepare):
    """The text with up to two marks put in anywhere."""

    def typed(edits):
        letters = list(text)
        for place, mark in edits:
            letters.insert(place, mark)
        return partial(prepare, "".join(letters))

    edit = st.tuples(st.integers(0, len(text)), st.sampled_from(marks))
    return st.lists(edit, max_size=2).map(typed)


def test_any_yaml():
    text = "# Ours, against a published rule.\n" * 6 + yaml.safe_dump(CONFIG)
    check(
        typos(text, [*':,[]{}\n\t-#&*!|?" ', ": ", "\n  ", "---\n"], partial(write, "c.yaml")), 300
    )


def test_any_catalogue():
    def config(text):
        write("items.csv", text)
        return {"reservoir": "catalogue(items.csv)", "policy": "k-failure", "horizons": 20}

    files = [
        "item,rate\nred hat,0.2\nblue hat,0.04\n",
        "item;successes;trials\nred hat;2;90\nblue hat;1;30\n",
    ]
    check(st.one_of(typos(text, [*'0127,;.\n\r\t"%-e \0'], config) for text in files), 100)
