"""Any config, call form or catalogue gives a result or a clean refusal."""

import json
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import twotarget
from tests.support import write
from twotarget.bandit.policies import POLICIES
from twotarget.config.keys import KEYS
from twotarget.games.game import GAMES
from twotarget.plan.reservoirs import RESERVOIRS

odd = st.sampled_from(
    [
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
)
small = st.sampled_from(
    ["0", "1", "2", "3", "17", "0.5", "1/3", "1e-6", "0.999", "[1,2]", "[0,0.5]", "2..3"]
)
atoms = small | small | small | odd


def calls(registry):
    def forms(name):
        keys = st.sampled_from([*(f"{key}=" for key in registry[name].parameters), ""])
        return st.lists(st.builds(str.__add__, keys, atoms), max_size=3).map(
            lambda a: f"{name}({','.join(a)})"
        )

    return st.sampled_from(list(registry)).flatmap(forms)


def result_or_refusal(config, **overrides):
    with suppress(twotarget.InputError):
        found = twotarget.run(config, **overrides, replicates=3, jobs=1, quiet=True)
        assert np.isfinite(found.regret).all()


@settings(max_examples=250)
@given(
    calls(POLICIES),
    st.sampled_from(["uniform", "beta(0.2,4)", "discrete([0,1])"]),
    st.sampled_from([1, 2, 40]),
)
def test_any_policy_call(policy, reservoir, horizon):
    result_or_refusal(
        {"policy": policy, "reservoir": reservoir, "horizons": horizon}, method="exact,simulate"
    )


@settings(max_examples=200)
@given(calls(RESERVOIRS), st.sampled_from(list(POLICIES)))
def test_any_reservoir_call(reservoir, policy):
    result_or_refusal(
        {"policy": policy, "reservoir": reservoir, "horizons": [1, 30]}, method="exact,simulate"
    )


@settings(max_examples=60)
@given(
    calls(GAMES).filter(lambda call: "17" not in call),
    st.sampled_from(["worst", "0.5,0.5"]) | atoms,
)
def test_any_game_call(game, opponent):
    result_or_refusal({"game": game, "opponent": opponent, "horizons": [1, 5]})


words = st.sampled_from(
    [*KEYS, "name", "label", "from", "to", "<<", "loss", "file", "beta", "cbt", "auto", "spam"]
)
trees = st.recursive(
    atoms | words,
    lambda x: st.lists(x, max_size=3) | st.dictionaries(words, x, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(list(KEYS)), trees, max_size=2))
def test_any_tree(tree):
    result_or_refusal({"horizons": 5} | tree)
    result_or_refusal(write("c.yaml", json.dumps({"horizons": 5} | tree)))


@settings(max_examples=300)
@given(
    st.lists(
        atoms | words | st.sampled_from([*':,[]{}\n\t-#&*!|?"', ": ", "\n  ", "---\n"]), max_size=12
    )
)
def test_any_yaml(pieces):
    result_or_refusal(write("c.yaml", "horizons: 5\n" + "".join(pieces)))


@settings(max_examples=250)
@given(
    st.sampled_from(["rate\n", "successes,trials\n", "item;successes;trials\n", ""]),
    st.lists(
        st.sampled_from([*'0127,;.\n\n\r\t"%-e \0', "\n1,3", "\n0.2", "\nx;2;9"]), max_size=14
    ),
)
def test_any_catalogue(header, pieces):
    write("items.csv", header + "".join(pieces))
    result_or_refusal({"reservoir": "catalogue(items.csv)", "policy": "tuned", "horizons": 20})
