"""From counts by name to the next batch."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import twotarget
from benchmarks import campaigns
from tests.support import assert_same_mean, by_engine, cli, refusal, rule_of, table, write
from twotarget.bandit.empirical.posteriors import Prior, estimates
from twotarget.bandit.reservoirs import beta
from twotarget.bandit.world import World
from twotarget.output.figures import items

REPORT = "ad,clicks,views\nred,30,1000\nblue,52,1100\n007,9,800\nold banner,70,900\nfresh,0,0\n"
COLUMNS = "--item ad --successes clicks --trials views"


def frame(rows):
    return pd.DataFrame(rows, columns=["item", "successes", "trials"])


def test_the_command_says_what_it_read_prints_the_leaders_and_writes_everything():
    write("report.csv", REPORT + "Total,161,3800\n")
    line = f"allocate report.csv --pulls 2e4 --remaining 260,000 {COLUMNS} --add '=spring $ale$'"
    result = cli(f"{line} --without 'old banner' -o out/next.csv")
    assert '5 items named in "ad", 161 successes in 3,800 trials; 1 with no trials' in result.stderr
    assert "left out 1 total (row 7)" in result.stderr
    listed = [line.split()[0] for line in result.stdout.splitlines()[1:7]]
    assert listed[2:] == ["blue", "red", "007", "old"]

    saved = pd.read_csv("out/next.csv", dtype={"item": str}).set_index("item")
    assert list(saved) == ["successes", "trials", "estimate", "low", "high", "chance_best", "pulls"]
    assert {"007", "'=spring $ale$"} < set(saved.index)
    assert saved.pulls.sum() == 20_000
    assert saved.chance_best.sum() == pytest.approx(1)
    assert saved.pulls["old banner"] == saved.chance_best["old banner"] == 0
    assert saved.pulls["fresh"] == pytest.approx(saved.pulls["'=spring $ale$"], abs=1)
    assert Path("out/next.png").read_bytes().startswith(b"\x89PNG")


def test_a_path_a_frame_and_an_index_of_names_agree_with_the_command():
    path = write("report.csv", REPORT)
    columns = {"successes": "clicks", "trials": "views"}
    by_path = twotarget.allocate(path, 500, without="007", **columns)
    counts = pd.read_csv(path, dtype={"ad": str})
    for given_as in (counts, counts.set_index("ad"), counts.astype({"views": float})):
        assert twotarget.allocate(given_as, 500, without=["007"], **columns).equals(by_path)
    printed = table(f"allocate report.csv --pulls 500 --without 007 {COLUMNS}")
    assert printed.pulls.tolist() == by_path.pulls.tolist()


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (
            "Report\n\nad;CTR (%);views\na;3,0;1.000\nb;5,0;200\nc;--;0\n",
            "--rate CTR --trials views",
        ),
        ("day,ad,successes,trials\n1,a,10,400\n1,b,10,200\n2,a ,20,600\n2,c,0,0\n", "--item ad"),
        ("ad,successes,trials\nc,,0\nb,10,200\nx,?,9\na,30,1000\n", "--bad-rows skip"),
    ],
)
def test_any_form_of_the_same_counts_gives_the_same_answer(text, flags):
    write("clean.csv", "item,successes,trials\na,30,1000\nb,10,200\nc,0,0\n")
    write("other.csv", text.encode("utf-16"))
    assert table(f"allocate other.csv --pulls 900 {flags}").equals(
        table("allocate clean.csv --pulls 900")
    )


records = st.sampled_from(
    [(0, 0), (0, 1), (1, 1), (3, 40), (0, 10**6), (2.5, 90), (10**9, 10**9), (10**12, 10**14)]
)


@settings(max_examples=60)
@given(
    st.lists(records, min_size=1, max_size=9),
    st.sampled_from([1, 2, 7, 1000, 10**15]),
    st.sampled_from([None, 1, 2, 1000]),
    st.randoms(),
)
def test_any_counts_in_any_order(counts, pulls, batches, random):
    rows = [(f"item {i}", *record) for i, record in enumerate(counts)]
    rows += [("z", 0, 3)]  # So that no row at an end is the sum of the others.
    shuffled = [*random.sample(rows, len(rows)), ("zz", 0, 0)]
    found, again = (
        twotarget.allocate(frame([("a", 0, 0), *x]), pulls, batches and batches * pulls)
        for x in ([*rows, ("zz", 0, 0)], shuffled)
    )
    assert found.equals(again)
    assert len(found) == len(rows) + 2
    assert found.pulls.sum() == pulls and (found.pulls >= 0).all()
    assert found.chance_best.sum() == pytest.approx(1) and (found.chance_best >= 0).all()
    assert ((found.low >= 0) & (found.low <= found.high) & (found.high <= 1)).all()
    assert found.estimate.between(0, 1).all() and found.estimate.is_monotonic_decreasing


def test_a_first_day_is_split_evenly():
    names = [f"ad {i}" for i in range(60)]
    write("empty.csv", "item,successes,trials\n")
    for counts, add in (
        (frame([(x, 0, 0) for x in names]), []),
        ("empty.csv", names),
        (None, names),
    ):
        found = twotarget.allocate(counts, 200_000, 2_800_000, add)
        assert set(found.pulls) == {3333, 3334}
        assert found.chance_best.to_numpy() == pytest.approx(1 / 60)


def test_one_item_and_more_items_than_pulls():
    [only] = twotarget.allocate(frame([("a", 3, 10)]), 50).itertuples()
    assert (only.pulls, only.chance_best) == (50, pytest.approx(1))
    many = twotarget.allocate(frame([(f"ad {i}", 0, 0) for i in range(100)]), 10, add=["z"])
    assert many.pulls.tolist() == [1] * 10 + [0] * 91
    assert "z" in many.item[:10].tolist()


def test_the_last_batch_goes_to_the_best_estimate():
    found = twotarget.allocate(frame([("a", 60, 1000), ("b", 1, 30), ("c", 9, 900)]), 500, 500)
    assert found.pulls.tolist() == [500, 0, 0]


def test_withheld_items_still_teach_what_items_are_like():
    rows = [(f"old {i}", 20 + i % 5, 1000) for i in range(50)]
    found = twotarget.allocate(frame(rows), 100, add="new", without=[row[0] for row in rows])
    assert (found.item[0], found.pulls[0]) == ("new", 100)
    assert found.estimate[0] == pytest.approx(0.022, abs=0.003)


def test_a_latecomer_gets_a_trial_however_little_the_others_promise():
    rows = [("star", 5000, 50_000), *((f"ad {i}", 10 + i % 3, 1000) for i in range(100))]
    for late in ({"counts": frame(rows), "add": "z"}, {"counts": frame([*rows, ("z", 0, 0)])}):
        found = twotarget.allocate(pulls=2000, remaining=4000, **late).set_index("item")
        assert 50 < found.pulls["z"] <= 1000


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--pulls 9 --without 'old baner'", '--without: unknown item "old baner"; did you mean'),
        ("--pulls 9 --add x --add 'x '", '--add: "x" is given twice'),
        ("--pulls 9 --add 'old\u00a0banner'", "already among the counts"),
        ("--pulls 9 --add ''", "needs a name"),
        ("--pulls 9 --remaining 8", "--remaining: 8 is below --pulls, 9"),
        ("--pulls 0", "--pulls"),
        ("--pulls 2.5", "whole number"),
        ("--pulls 1e16", "above the limit"),
        ("--pulls 9 -o report.csv", "this is an input"),
        ("--pulls 9 -o theirs.csv", "did not write"),
        ("--pulls 9 -o next.png", "names the CSV file"),
        ("--pulls 9 --bad-rows maybe", "unknown value"),
    ],
)
def test_bad_arguments_are_refused(flags, message):
    write("report.csv", REPORT)
    write("theirs.csv", "mine")
    assert message in refusal(f"allocate report.csv {COLUMNS} {flags}")


@pytest.mark.parametrize(
    ("counts", "arguments", "message"),
    [
        (pd.DataFrame({"item": ["a"], "rate": [0.2]}), {}, "name the trials"),
        (frame([("a", 1, 9), ("b", None, None)]), {}, 'counts: row 3, column "successes"'),
        (frame([("a", 1, 9)]), {"without": "a"}, "leaves no item"),
        (frame([("a", 1, 9)]), {"sucesses": "x"}, 'did you mean "successes"'),
        (frame([]), {}, "there are no items"),
        ([("a", 1, 9)], {}, "a path or a DataFrame"),
    ],
)
def test_bad_counts_are_refused(counts, arguments, message):
    with pytest.raises(twotarget.InputError, match=message):
        twotarget.allocate(counts, 10, **arguments)


@pytest.mark.parametrize("without", [[], ["a"]])
def test_a_single_pull_goes_to_the_leader(without):
    found = twotarget.allocate(frame([("a", 1, 100), ("b", 500, 1000)]), 1, 1000, without=without)
    assert found[["item", "pulls"]].to_numpy().tolist() == [["b", 1], ["a", 0]]


@pytest.mark.parametrize(
    ("rows", "flags", "names", "trials"),
    [
        ("a,10,1000 b,20,1000 best,90,2000 c,30,2000", "", "a b best c", 6000),
        ("a,0,100 b,0,100 c,0,200", "", "a b c", 400),
        ("a,1,100 b,1,100 a,2,200", "--item item", "a b", 400),
        ("a,2,100 b,0,10 c,1,100 everything,3,210 late,0,0", "", "a b c late", 210),
    ],
)
def test_only_a_total_is_taken_for_one(rows, flags, names, trials):
    write("r.csv", "\n".join(["item,successes,trials", *rows.split()]))
    found = table(f"allocate r.csv --pulls 600 {flags}")
    assert (sorted(found.item), found.trials.sum()) == (names.split(), trials)


def test_a_row_that_is_dropped_for_its_sum_alone_comes_with_advice():
    write("r.csv", "item,successes,trials\na,10,1000\nb,20,1000\nc,30,2000")
    assert "row 4 is the sum of the others" in cli("allocate r.csv --pulls 9").stderr


def test_its_own_file_reads_back_with_the_same_names():
    cli("allocate --add=-20% --add @home --pulls 10 -o next.csv --no-plot")
    assert twotarget.allocate("next.csv", 10, without="@home").item.tolist() == ["-20%", "@home"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Day,Ad,successes,trials\n2027-01-01,a,2,9\n2027-01-02,a,3,9", "no names; set --item to"),
        ("Ad,Cost,successes,trials\na,1.20 USD,2,9\na,3.00 USD,3,9", 'only "Cost" tells'),
        ("ad,clicks,views\na,1,2", "set --successes and --trials"),
        ("url?item=7,clicks,views\na,1,2", "url?item=7"),
        ("ad,successes,trials\na,1,2\na,1,3", "set --item row"),
        ("ad,successes,trials\na,x,2", "--bad-rows skip leaves"),
    ],
)
def test_advice_on_a_file_names_the_flags(text, message):
    write("r.csv", text)
    assert message in refusal("allocate r.csv --pulls 9")


def test_advice_in_python_names_the_arguments():
    with pytest.raises(twotarget.InputError, match='bad_rows="skip" leaves'):
        twotarget.allocate(write("r.csv", "ad,successes,trials\na,x,2"), 9)


def test_a_frames_items_that_have_no_names_go_by_their_labels():
    counts = pd.DataFrame({"successes": [1, 9, 4], "trials": [50, 60, 70]}, [101, 205, 307])
    found = twotarget.allocate(counts, 10, add=None, without=np.int64(205))
    assert found.item.tolist() == ["307", "101", "205"]
    found = twotarget.allocate(counts.assign(item=["a", None, None]), 10)
    assert found.item.tolist() == ["205", "307", "a"]


def test_yesterdays_allocation_moves_aside():
    write("report.csv", REPORT)
    for pulls in (10, 20):
        cli(f"allocate report.csv {COLUMNS} --pulls {pulls} -o next.csv --no-plot")
    assert [pd.read_csv(f).pulls.sum() for f in ("previous/next.csv", "next.csv")] == [10, 20]


def test_the_figure_shows_the_leaders_with_their_intervals():
    rows = [(f"${i}$", i, 500) for i in range(1, 100)]
    found = twotarget.allocate(frame(rows), 5000)
    rates, pulls = items.draw(found).axes
    assert rates.get_yticklabels()[0].get_text() == r"\$99\$"
    assert rates.collections[0].get_segments()[0][:, 0].tolist() == [found.low[0], found.high[0]]
    assert sum(bar.get_width() for bar in pulls.patches) == 5000


def test_under_a_beta_prior_the_estimates_are_those_of_beta_posteriors():
    places = np.linspace(-25, 25, 400)
    prior = Prior(places, 2 * places - 32 * np.log1p(np.exp(places)))
    successes, failures = np.array([[3.0, 900, 80_300, 1], [20, 9100, 800_000, 300]])
    found = estimates(prior, successes, failures, rivals=np.array([3, 1, 1, 1]))
    laws = stats.beta(2 + successes, 30 + failures)
    for ours, true in zip(found, (laws.mean(), laws.ppf(0.025), laws.ppf(0.975)), strict=False):
        assert (abs(ours - true) < 0.03 * laws.std()).all()
    items = [0, 0, 0, 1, 2, 3]
    draws = np.random.default_rng(0).beta(2 + successes[items], 30 + failures[items], (200_000, 6))
    best = np.bincount(draws.argmax(axis=1), minlength=6) / len(draws)
    assert found.chance_best[items] == pytest.approx(best, abs=0.01)


def test_a_simulated_batch_row_predicts_a_campaign():
    plan, rng = campaigns.Plan(items=25, days=5, pulls=400), np.random.default_rng(0)
    regrets = [
        campaigns.campaign(campaigns.by_allocate, rng.beta(2, 18, plan.items), plan, rng)[0]
        for _ in range(60)
    ]
    world = World(beta(2, 18), plan.items, plan.pulls)
    [simulated] = by_engine(rule_of("empirical-gittins", 2000, world), world, [2000], 2000)
    assert_same_mean(regrets, simulated[0])
