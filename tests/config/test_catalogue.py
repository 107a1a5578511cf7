"""Catalogues as people save them."""

import json
from pathlib import Path

import pytest

import twotarget
from tests.support import cli, refusal, write
from twotarget.config.values import File
from twotarget.plan.catalogue import catalogue

ROWS = [(3, 40), (0, 12), (150, 1200), (9, 31), (1000, 2000)]
RATES = "rate\n0.045\n0.5\n0.007\n"


def read(text, **columns):
    return catalogue(File("items.csv", write("items.csv", text)), **columns)


def counts(line, header="item,successes,trials", rows=ROWS):
    return "\n".join([header, *(line.format(*row) for row in rows)]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        counts("x;{};{}", "item;successes;trials"),
        counts("x\t{}\t{}", "item\tsuccesses\ttrials"),
        counts("x;{},0;{},00", "item;successes;trials"),
        "\ufeff" + counts("{},{}", "successes,trials").replace("\n", "\r\n"),
        counts("x,{},{}").replace("\n", "\r"),
        counts("x,{},{}\n\n,,"),
        "Clicks; by item, 2026\n\n" + counts("x,{},{}"),
        "sep=;\n" + counts("x;{};{}", "item;successes;trials"),
        counts("x, {} , {} ", "Item, Successes , TRIALS"),
        counts('"Hats, ""red""\nand blue",{},{}'),
        counts('{1},"a, b",{0},', "trials,note,successes,"),
        counts('x,"{:,}","{:,}"'),
        counts("x;{:,};{:,}", "item;successes;trials").replace(",", "."),
        counts("café,{},{}").encode("cp1252"),
        counts("x,{:.1f},{:.3e}"),
        counts("x,{},{}", rows=ROWS[::-1]),
        counts("x,{},{}") + "Total,1162,3283\n",
        counts("Total Recall,{},{}", "item,successes,trials\nTOTAL (5 items),1162,3283"),
    ],
)
def test_counts_read_as_the_clean_file(text):
    assert read(text) == read(counts("x,{},{}"))


@pytest.mark.parametrize(
    "text",
    [
        "item;rate\na;0,045\nb;0,5\nc;0,007\n",
        "Rate\n4.5%\n50 %\n0.7%\n",
        "rate\n0,045\n0,5\n0,007\n",
        'item,rate\na,"4,5%"\nb,.5\nc,7E-03',
        "rate\n0.007\n0.045\n0.5\n",
    ],
)
def test_rates_read_as_the_clean_file(text):
    assert read(text) == read(RATES)
    assert read(text).top == 0.5


def test_named_columns():
    assert read(
        counts("{},{}", "Clicks,page views"), successes="clicks", trials="Page_Views"
    ) == read(counts("x,{},{}"))
    assert read(RATES.replace("rate", "ctr"), rate="CTR") == read(RATES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("successes,trials\n1,2\n\n5,4\n", 'row 4, column "successes": 5 is more than "trials"'),
        ("title\nsuccesses,trials\n1,2\n0,-4\n", 'row 4, column "trials": -4 is negative'),
        ("rate\n0.1\n4.5\n", 'row 3, column "rate": 4.5 is above 1'),
        ("item,successes,trials\na,1,2\nb,,4\n", 'row 3, column "successes": the cell is empty'),
        ("item,successes,trials\na,1,2\nb\n", 'row 3, column "successes": the cell is empty'),
        ("item,rate\na,0.1\nb,n/a\n", 'row 3, column "rate": "n/a" is not a number'),
        ("successes,trials\n1.5,2\n", 'row 2, column "successes": "1.5" is not a whole number'),
        ("\nitem,successes,views\na,1,2\n", 'row 2, column "trials": not found'),
        ("item,rate\na,0.5\nb,0,045\n", "row 3: more cells than the header"),
        ("item,rate\nb,0,0,45\n", "row 2: more cells than the header"),
        ("successes;trials\n1.000;2.000\n", "thousands separator"),
        ('item,rate\na,0.1\n"b 5 inch,0.2\n"c",0.3\n', "row 3: a quote opens here"),
        ("rate,rate\n0.1,0.2\n", "two columns have this name"),
        ("successes,trials\n", "rows of data"),
        ("successes,trials\n1,1\n0,1\n", "no item has two trials"),
        ("successes,trials\n0,5\n0,9\n", "every trial had the same result"),
        (RATES.encode("utf-16"), "must be UTF-8"),
        (b"PK\x03\x04\x00\xff", "must be UTF-8"),
    ],
)
def test_refusals_name_the_row_and_column(text, message):
    write("items.csv", text)
    refused = refusal("run --reservoir catalogue(items.csv) --policy tuned --horizons 10")
    assert refused.startswith("items.csv: ")
    assert message in refused


def test_an_item_with_no_trials_takes_the_fitted_mean():
    before, after = read(counts("x,{},{}")), read(counts("x,{},{}", rows=[*ROWS, (0, 0)]))
    assert sorted([*before.means, before.a / (before.a + before.b)]) == pytest.approx(after.means)


def test_the_manifest_records_the_fit_and_the_file():
    write("items.csv", counts("x,{},{}"))
    shown = cli(
        "run --reservoir catalogue(items.csv) --policy tuned --horizons 100 --no-plot"
    ).stdout
    assert shown.index("successes") < shown.index("regret")
    manifest = json.loads(Path("results/run.json").read_text())
    assert manifest["findings"][0]["fit"]["a"] == read(counts("x,{},{}")).a
    assert manifest["inputs"]["items.csv"]["path"] == "../items.csv"
    assert cli("run results/run.json -o -").stdout == Path("results/run.csv").read_text()
    write("items.csv", RATES)
    with pytest.raises(twotarget.InputError, match="has changed since"):
        twotarget.run("results/run.json")
