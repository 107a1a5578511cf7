"""Configs as people write them, in files, flags and Python."""

from pathlib import Path

import numpy as np
import pytest

import twotarget
from tests.support import cli, refusal, table, write

CLEAN = "reservoir: [uniform, 'beta(1,2)']\npolicy: two-target\nm: 3\nhorizons: [10, 100]\n"


def ran(text):
    return twotarget.run(write("c.yaml", text))


def refused(text):
    write("c.yaml", text)
    return refusal("run c.yaml")


@pytest.mark.parametrize(
    ("written", "horizons"),
    [
        ('[1e3, 1.0e4, 1E5, 1_000_000, "500"]', [1000, 10**4, 10**5, 10**6, 500]),
        ("1.23456789012345678e17", [123456789012345678]),
        ("0100", [100]),
        ("[10,100]", [10, 100]),
        ("1e3, 10^4", [1000, 10_000]),
        ("[7, 7.0, 5..7]", [7, 5, 6]),
        ("{from: 10, to: 100, per_decade: 4}", [10, 18, 32, 56, 100]),
        ("{from: 1e16, to: 5e17, per_decade: 1}", [10**16, 10**17, 5 * 10**17]),
    ],
)
def test_horizons(written, horizons):
    assert ran(f"horizons: {written}").horizon.tolist() == horizons
    assert table(f"run --horizons '{written}'").horizon.tolist() == horizons


def test_horizons_from_python():
    found = twotarget.run(horizons=[np.int64(5), 1e18, np.float32(8), "1e3"], m=np.arange(2, 3))
    assert found.horizon.tolist() == [5, 10**18, 8, 1000]
    assert twotarget.run({"horizons": np.logspace(1, 2, 2)}, m=range(2, 5)).m.tolist() == [
        2,
        2,
        3,
        3,
        4,
        4,
    ]


@pytest.mark.parametrize(
    ("key", "written", "cause"),
    [
        ("horizons", "10,000", "thousands separator"),
        ("horizons", "[10,000]", "thousands separator"),
        ("horizons", "[2,500,000]", "thousands separator"),
        ("horizons", "1.5", "not a whole number"),
        ("horizons", "0", "below the least value, 1"),
        ("horizons", "-5", "below the least value, 1"),
        ("horizons", ".inf", "not a whole number"),
        ("horizons", "[]", "the list is empty"),
        ("horizons", "1e19", "above the limit of 1e18"),
        ("horizons", "1e999999999", "not a whole number"),
        ("horizons", "{from: 10}", "both ends"),
        ("m", "1", "single-target"),
        ("m", "20..2", "runs backwards"),
        ("m", "2..", "not a range"),
        ("m", "2.5..4", "not a whole number"),
        ("m", "2:20", "not a whole number"),
        ("m", "yes", "not a whole number"),
        ("m", "2..1e9", "above the limit of 1,000"),
        ("policy", "two-targt", 'unknown name "two-targt"; did you mean "two-target"?'),
        ("policy", "k-failure(kk=2)", "unknown k-failure parameter"),
        ("policy", "k-failure(1,2)", "no parameter for"),
        ("policy", "greedy(arms=1,000)", "thousands separator"),
        ("policy", "greedy(5,arms=6)", "set twice"),
        ("policy", "{arms: 5}", "needs a name"),
        ("reservoir", "beta(1,2", "neither a name nor a call"),
        ("reservoir", "beta(1)", "needs a value for b"),
        ("reservoir", "beta(0,1)", "below the least value"),
        ("reservoir", "uniform(0.5,0.5)", "low must be below high"),
        ("reservoir", "scipy(norm)", "not within [0, 1]"),
        ("reservoir", "scipy(triangg,0.5)", 'did you mean "triang"'),
        ("reservoir", "scipy(triang)", "takes the parameters c, loc, scale"),
        ("reservoir", "scipy(triang,2)", "does not take these"),
        ("reservoir", "{name: discrete, means: [0.1, 0.2], weights: [1]}", "2 means but 1 weights"),
        ("reservoir", "catalogue(absent.csv)", "absent.csv cannot be read"),
        ("method", "exactly", 'did you mean "exact"'),
        ("replicates", "1e8", "above the limit of 1e7"),
        ("seed", "1.5", "not a whole number"),
    ],
)
def test_a_bad_value_is_refused_wherever_it_comes_from(key, written, cause):
    rest = "" if key == "horizons" else "horizons: 10"
    message = refused(f"# A comment.\n{key}: {written}\n{rest}")
    assert message.startswith(f"c.yaml:2: {key}: ")
    assert cause in message

    write("c.yaml", "horizons: 10")
    message = refusal(f"run c.yaml '--{key}={written}'")
    assert message.startswith(f"--{key}: ")
    assert cause in message

    with pytest.raises(twotarget.InputError, match=f"^{key}: "):
        twotarget.run("c.yaml", **{key: written})


@pytest.mark.parametrize(
    "value",
    [True, 1.5, float("nan"), [], [None], 10**5000, object(), iter(int, 1)],
    ids=lambda x: type(x).__name__,
)
def test_bad_python_values(value):
    with pytest.raises(twotarget.InputError, match=r"^horizons: "):
        twotarget.run(horizons=value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m: 3\nhorizons: 10\nm: 5", "c.yaml:3: m: set twice, on line 1 and on line 3"),
        ("m: 3\nhorizons: 10\nM: 5", "set twice, here and at c.yaml:1: m"),
        ("horizon: 100", 'c.yaml:1: horizon: unknown key "horizon"; did you mean "horizons"?'),
        ("horizons: 10\ndelay: 10", 'c.yaml:2: delay: unknown key "delay"; choose from'),
        ("m: 3", "horizons: required"),
        ("horizons:", "c.yaml:1: horizons: the value is missing"),
        ("horizons: 2,500", "write 2500 for one number, or [2,500] for several"),
        ("horizons:\n\t- 10", "c.yaml:2: a tab is used as indentation"),
        ("m:\xa03\nhorizons: 10", "no-break spaces"),
        ("", "the file is empty"),
        ("# Only this.\n", "the file is empty"),
        ("- horizons: 10", "a config is a mapping"),
        ("horizons: !!python/object/apply:os.getcwd []", "a config is plain data"),
        ("horizons: 10\n---\nhorizons: 20", "a second YAML document"),
        ("horizons: &a [*a]", "has no anchor"),
        ("horizons: 10\n# caf\xe9".encode("latin-1") + b" au lait", "c.yaml:2: not plain UTF-8"),
        ("horizons: 10\npolicy: [schedule(targets=[1,2])]", "put quotes around"),
        ("horizons: 10\nreplicates: 5\nprecision: 0.1", "give only one"),
        ("horizons: 10\nreservoir: uniform(0,0.5)\npolicy: tuned\nplot: excess", "c.yaml:4: plot:"),
        ("horizons: 10\npolicy: greedy\nmethod: exact", "no exact method"),
        ("horizons: 10\npolicy: {name: cbt, up_to: 5}", "below every horizon"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    assert message in refused(text)


def test_ranges_of_m():
    assert ran("horizons: 10\nm: 2..20").m.tolist() == list(range(2, 21))
    assert ran("horizons: 10\nm: 3..3").m.tolist() == [3]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        f"%YAML 1.1\n--- # Start.\n{CLEAN}...\n",
        "Reservoir: [Uniform, Beta(1, 2)]\npolicy: Two_Target\nhorizons: [10, 100]",
        "reservoir: uniform, beta(b = 2.0, a=1)\nhorizons:\n  - 10\n  - 100\n---\n",
        "{reservoir: [uniform(0,1), {name: beta, a: 1, b: 2}], horizons: [10, 100, 10], m: [3, 3]}",
        "reservoir: [uniform, {beta: {a: 1, b: 2}}]\nhorizons: [10, 100]",
        "m: &m 3\npolicy: [&p {name: two-target}, {<<: *p, m: *m}, *p]\n"
        + CLEAN.replace("policy", "#").replace("m:", "#"),
    ],
)
def test_other_ways_to_write_the_same_config(text):
    assert twotarget.run(write("un dossier é/c 1.yaml", text)).equals(ran(CLEAN))


def test_a_call_that_yaml_cuts_inside_a_mapping():
    assert ran("{reservoir: beta(1, 2), horizons: 10}").reservoir.tolist() == ["beta(1,2)"]


def test_the_call_form_can_be_pasted_back():
    write("my items, 2.csv", "the rate\n0.2\n0.6\n")
    reservoirs = [
        {"name": "uniform", "high": 0.5},
        {"name": "discrete", "means": ["1/3", 0.9], "weights": [2, 1]},
        {"name": "scipy", "distribution": "triang", "c": 0.25, "scale": 0.5},
        {"name": "catalogue", "file": "my items, 2.csv", "rate": "the rate"},
    ]
    policies = [{"name": "schedule", "targets": [1, "inf"]}, {"name": "k-failure", "k": [1, 3]}]
    found = twotarget.run(reservoir=reservoirs, policy=policies, horizons=50)
    assert found.policy[:3].tolist() == [
        "schedule(targets=[1,inf])",
        "k-failure(k=1)",
        "k-failure(k=3)",
    ]
    assert found.reservoir[0] == "uniform(0,0.5)"
    again = twotarget.run(reservoir=found.reservoir, policy=found.policy, horizons=50)
    assert again.equals(found)


def test_a_stated_default_is_the_same_entry():
    assert len(twotarget.run(policy="k-failure,k-failure(k=1)", horizons=9)) == 1
    plain, stated = (
        twotarget.run(policy=policy, horizons=99, method="simulate").regret[0]
        for policy in ("k-failure", "k-failure(k=1)")
    )
    assert plain == stated


def test_m_reaches_the_policies_that_do_not_set_their_own():
    found = ran("policy: [two-target, two-target(m=7), cbt]\nm: [2, 4]\nhorizons: 10")
    assert found.m.fillna(0).tolist() == [2, 4, 7, 0]
    assert found.policy.tolist() == ["two-target"] * 3 + ["cbt"]


def test_up_to_and_lists_of_methods():
    write(
        "c.yaml",
        "policy: [{name: optimal, up_to: 10}, greedy, cbt]\nhorizons: [10, 20]\nmethod: [exact]",
    )
    result = cli("run c.yaml --no-plot")
    assert "skipped exact for greedy" in result.stderr
    assert twotarget.run("results/c.json").horizon.tolist() == [10, 10, 20]


def test_a_misspelt_name_in_the_last_cell_stops_everything():
    assert "did you mean" in refused("horizons: 1e8\npolicy: [thompson, ucb, kl-ucb, gredy]")


def test_paths_are_relative_to_the_config_and_flags_to_the_folder():
    write("a b/é.csv", "rate\n0.25\n")
    write("é.csv", "rate\n0.75\n")
    write("a b/c.yaml", "reservoir: catalogue(é.csv)\npolicy: k-failure\nhorizons: 4")
    assert table("run 'a b/c.yaml'").successes[0] == 1
    assert table("run 'a b/c.yaml' --reservoir 'catalogue(é.csv)'").successes[0] == 3


def test_repeated_flags_add_up():
    found = table("run --horizons 10 --horizons 20,30 --policy cbt --policy k-failure")
    assert len(found) == 6
    assert "given twice" in refusal("run --horizons 10 --seed 1 --seed 2")


@pytest.mark.parametrize(
    "flags",
    [
        "--policy cbt --m 4",
        "--policy two-target(m=3) --m 4",
        "--replicates 5",
        "--precision 0.1",
        "--seed 3",
        "--samples s.csv",
        "--plot excess --no-plot",
        "--method simulate --samples s.csv -o -",
        "--jobs 2 --scheduler 127.0.0.1:1",
    ],
)
def test_a_flag_that_would_change_nothing_is_refused(flags):
    assert "would change nothing" in refusal(f"run --horizons 10 {flags}")


def test_python_writes_nothing():
    twotarget.run(write("c.yaml", CLEAN), method="simulate", replicates="1,000")
    assert [path.name for path in Path().iterdir()] == ["c.yaml"]
