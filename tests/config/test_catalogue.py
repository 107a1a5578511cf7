"""Catalogues as people save them."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import twotarget
from tests.support import cli, refusal, write
from twotarget.bandit.reservoirs.atoms import Discrete
from twotarget.catalogue import Columns, read_items
from twotarget.config.values import File
from twotarget.plan.catalogue import catalogue
from twotarget.sheets.numbers import counts
from twotarget.sheets.table import read_table

ROWS = [("a", 3, 40), ("b", 0, 12), ("c", 150, 1200), ("d", 9, 31), ("e", 1000, 2000)]
COUNTS = sorted(row[1:] for row in ROWS)
RATES = "rate\n0.045\n0.5\n0.007\n"
DAILY = "day,ad,successes,trials\n1,A,50,1000\n2,A,5,1000\n1,B,5,1000\n2,B,50,1000\n"


def read(text, **columns):
    return catalogue(File("items.csv", write("items.csv", text)), **columns)


def sheet(line="{},{},{}", header="item,successes,trials", rows=ROWS):
    return "\n".join([header, *(line.format(*row) for row in rows)]) + "\n"


def log():
    lines = [f"{name},{int(i < wins)}" for name, wins, pulls in ROWS for i in range(pulls)]
    return "\n".join(["item,click", *np.random.default_rng(0).permutation(lines)]) + "\n"


def workbook():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return content.getvalue()


class Unfitted(Discrete):
    """Shows the counts that a fit is given."""

    barely_tried, standouts = None, ()

    def __init__(self, successes, trials):
        self.counts = sorted(zip(successes.tolist(), trials.tolist(), strict=True))
        super().__init__(successes / np.maximum(trials, 1), trials.clip(max=1))


@pytest.fixture
def unfitted(monkeypatch):
    monkeypatch.setattr("twotarget.plan.catalogue.Counts", Unfitted)


@pytest.fixture(params=[10**6, 4], ids=["whole", "chunked"])
def chunks(request, monkeypatch):
    monkeypatch.setattr("twotarget.sheets.sheet.CHUNK_CELLS", request.param)


@pytest.mark.parametrize(
    "text",
    [
        sheet("{};{};{}", "item;successes;trials"),
        sheet("{}\t{}\t{}", "item\tsuccesses\ttrials"),
        sheet("{};{},0;{},00", "item;successes;trials"),
        "\ufeff" + sheet("{1},{2}", "successes,trials").replace("\n", "\r\n"),
        sheet().replace("\n", "\r"),
        sheet("{},{},{}\n\n,,"),
        "Clicks; by item, 2026\n\n" + sheet(),
        "sep=;\n" + sheet("{};{};{}", "item;successes;trials"),
        sheet("{}, {} , {} ", "Item, Successes , TRIALS"),
        sheet('"Hats, ""red""\nand {}",{},{}'),
        sheet('{2},"a, {0}",{1},', "trials,note,successes,"),
        sheet('{},"{:,}","{:,}"'),
        sheet('{},"{:,.2f}","{:,}"'),
        sheet("{};{:,};{:,}", "item;successes;trials").replace(",", "."),
        sheet("{};{:_.2f};{:_}", "item;successes;trials").replace(".", ",").replace("_", "."),
        sheet("{};{:_};{:_}", "item;successes;trials").replace("_", "\u202f"),
        sheet("café {},{},{}").encode("cp1252"),
        sheet("{}\t{}\t{}", "Report\nitem\tsuccesses\ttrials").encode("utf-16"),
        sheet("{}\t{}\t{}", "item\tsuccesses\ttrials").encode("utf-16-le"),
        sheet("{},{:.1f},{:.3e}"),
        sheet(rows=ROWS[::-1]),
        sheet("shoes,{},{},{}", "campaign,item,successes,trials"),
        sheet("shoes,{1},{2},{2}", "campaign,successes,trials,Ad ID"),
        sheet("{1},{2},0,$1.50,", "successes,trials,refunds,bid,note"),
    ],
)
def test_counts_read_as_the_clean_file(text, unfitted):
    assert read(text).counts == COUNTS


@pytest.mark.parametrize(
    "text",
    [
        "item;rate\na;0,045\nb;0,5\nc;0,007\n",
        "Rate\n4.5%\n50 %\n0.7%\n",
        "rate\n0,045\n0,5\n0,007\n",
        'item,rate\na,"4,5%"\nb,.5\nc,7E-03',
        "rate\n0.007\n0.045\n0.5\n",
        "item;rate\na;4,5\u00a0%\nb;50\u202f%\nc;0,7\u00a0%\n",
        "item;rate\na;4,5\u00a0%\nb;50\u00a0%\nc;0,7\u00a0%\n".encode("cp1252"),
        "item,Rate (%)\na,4.5\nb,50%\nc,0.7\n",
        "rate\n０．０４５\n５０％\n0.007\n",
        RATES + "End of report\n",
    ],
)
def test_rates_read_as_the_clean_file(text):
    assert read(text) == Discrete(np.array([0.007, 0.045, 0.5]), np.ones(3))


def test_named_columns(unfitted):
    text = sheet(header="ad,Clicks,page views")
    assert read(text, successes="clicks", trials="Page_Views").counts == COUNTS
    text = sheet(header="article,succès,essais").encode("cp1252")
    assert read(text, successes="succès", trials="essais").counts == COUNTS
    for name in ("CTR", "CTR (%)"):
        assert read("ad,CTR (%)\nA,0.45\nB,0.8\n", rate=name).means.tolist() == [0.0045, 0.008]


def many_rows(header, name="ad"):
    return sheet(header=header, rows=[(f"{name} {i}", i % 7, 100 + i) for i in range(200)])


@pytest.mark.parametrize(
    ("encoding", "heading"),
    [
        *(("cp1252", word) for word in ("försök", "Größe", "forsøg", "succès", "Größe (m²)")),
        *(("cp1250", word) for word in ("kliknięcia", "úspěchy")),
        *((encoding, "показы") for encoding in ("cp1251", "koi8-r", "utf-8", "utf-16-le")),
        ("cp1253", "κλικ"),
        ("cp1254", "başarı"),
        ("cp1257", "mēģinājumi"),
    ],
)
def test_a_heading_is_read_though_it_has_the_only_accents(encoding, heading, unfitted):
    text = many_rows(f"ad,successes,{heading}")
    assert len(read(text.encode(encoding), trials=heading).counts) == 200
    text = many_rows(f"{heading},successes,trials")
    assert len(read(text.encode(encoding), item=heading).counts) == 200


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("shift_jis", "広告,クリック数,表示回数", "春のセールのお知らせ"),
        ("iso2022_jp", "広告,クリック数,表示回数", "春のセールのお知らせ"),
        ("gbk", "广告,点击次数,展示次数", "春季促销活动的新产品"),
        ("big5", "廣告,點擊次數,曝光次數", "春季促銷活動的新產品"),
        ("cp1251", "Объявление,Клики,Показы", "Весенняя распродажа"),
    ],
)
def test_other_scripts_keep_their_names(encoding, header, name):
    item, successes, trials = header.split(",")
    path = write("items.csv", many_rows(header, name).encode(encoding))
    items = read_items(path, Columns(successes, trials, item=item), with_names=True)
    assert items.names == [f"{name} {i}" for i in range(200)]


def test_the_same_items_give_the_same_reservoir_in_any_form():
    clean = read(sheet())
    halves = [(name, wins // 2, pulls // 2) for name, wins, pulls in ROWS]
    rest = [(f"{name} ", wins - wins // 2, pulls - pulls // 2) for name, wins, pulls in ROWS]
    rates = [(name, wins / pulls, pulls) for name, wins, pulls in ROWS]
    assert read(log(), rate="click", item="item", trials="1") == clean
    assert read(sheet(rows=halves + rest), item="item") == clean
    assert read(sheet("{},{:.2%},{}", "q,CTR,views", rates), rate="CTR", trials="views") == clean
    assert read(sheet(rows=[*ROWS, ("new", 0, 0)])) == clean
    assert read(sheet(rows=ROWS[1:])) != clean


@pytest.mark.parametrize(
    ("text", "parameters", "expected"),
    [
        (DAILY, {"item": "ad"}, [(55, 2000)] * 2),
        (DAILY, {"item": "row"}, [(5, 1000)] * 2 + [(50, 1000)] * 2),
        (
            "item,won\nA,FALSE\nA,TRUE\nB,false\n",
            {"successes": "won", "item": "item", "trials": "1"},
            [(0, 1), (1, 2)],
        ),
        ("successes\n1\n2\n3\n", {"trials": "1e3"}, [(1, 1000), (2, 1000), (3, 1000)]),
        ("ad,successes\na,6\nb,7\nAlle,13\n", {"trials": "10"}, [(6, 10), (7, 10)]),
        ("successes,trials\n10.4,1000\n3,50\n", {}, [(3, 50), (10.4, 1000)]),
        ("successes,trials\n10.125,1000\n3,50\n", {}, [(3, 50), (10.125, 1000)]),
        ("rate,trials\n1.04%,1000\n4.78%,314\n100%,1\n", {}, [(1, 1), (10.4, 1000), (15, 314)]),
        ("ad,rate,trials\nΣύνολο,3.3%,300\na,2%,100\nb,4%,200\n", {}, [(2, 100), (8, 200)]),
        ("rate,trials\n2%,100\n4%,100\n9%,200\n", {}, [(2, 100), (4, 100), (18, 200)]),
        ("successes,trials\n2,20\n--,--\n3,30\n", {"bad_rows": "skip"}, [(2, 20), (3, 30)]),
        ("successes,trials\n3,40\n3,40\n", {}, [(3, 40)] * 2),
        ("successes,trials\n1,40\n2,40\n4,80\n", {}, [(1, 40), (2, 40), (4, 80)]),
    ],
)
def test_rows_become_items(text, parameters, expected, unfitted, chunks):
    assert read(text, **parameters).counts == expected


def test_items_come_in_the_order_of_the_file_with_their_names(chunks):
    path = write("items.csv", sheet(rows=[*ROWS[::-1], ("d", 1, 9), ("007", 0, 0)]))
    items = read_items(path, Columns(item="item"), with_names=True)
    assert items.names == ["e", "d", "c", "b", "a", "007"]
    assert items.successes.tolist() == [1000, 10, 150, 0, 3, 0]
    assert items.trials.tolist() == [2000, 40, 1200, 12, 40, 0]
    assert items.first_rows.tolist() == [2, 3, 4, 5, 6, 8]
    assert read_items(path, Columns(item="row"), with_names=True).names[-2:] == ["d", "007"]
    assert read_items(write("rates.csv", RATES), Columns(), with_names=True).names is None


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("red hat", "red\u00a0hat"),
        ("red hat", "red\u202fhat\u3000"),
        ("red hat", "red  hat"),
        ("red hat", "red\that"),
        ("red hat", '"red\r\nhat"'),
        ("red hat", "\u200ered \u200bhat\ufeff"),
        ("café", "cafe\u0301"),
        ("Sommermode", "Sommer\u00admode"),
        ("ガイド A1", "ｶﾞｲﾄﾞ Ａ１"),
    ],
)
def test_names_that_look_the_same_are_one_item(name, variant, unfitted, chunks):
    text = sheet(rows=[(name, 1, 10), ("other", 5, 50), (variant, 2, 20)])
    assert read(text, item="item").counts == [(3, 30), (5, 50)]
    with pytest.raises(twotarget.InputError, match="the same as in row 2"):
        read(text)


def test_names_that_look_different_stay_apart(unfitted):
    names = ["x²", "x2", "X2", "x 2", "cafe", "café"]
    assert len(read(sheet(rows=[(name, 1, 10) for name in names]), item="item").counts) == 6


def test_the_report_says_when_no_difference_can_be_claimed():
    assert read(DAILY, item="ad").report == (
        "items.csv: 4 rows, 2 items, mean rate 2.75%, too few or too alike to tell apart"
    )


def test_one_lucky_trial_among_three_items_promises_nothing(capsys):
    def promised(rows):
        write("items.csv", sheet(rows=[*rows, ("y", 12, 400), ("z", 9, 150)]))
        config = {"reservoir": "catalogue(items.csv)", "policy": "tuned", "horizons": 1000}
        return twotarget.run(config).successes[0]

    assert promised([("x", 1, 1)]) == pytest.approx(promised([]), rel=0.05)
    assert capsys.readouterr().err.count("no promise rests on 1 item with at most 1 trial") == 1


@pytest.mark.parametrize(
    ("odd", "named"),
    [
        ([], ""),
        ([("x", 7, 9)], "row 103 (7 of 9)"),
        ([("x", 1, 1), ("y", 1900, 2000)], "row 104 (1,900 of 2,000)"),
    ],
)
def test_the_report_names_the_row_that_the_top_of_the_range_rests_on(odd, named):
    rng = np.random.default_rng(0)
    rows = [(f"ad {i}", rng.binomial(900, p), 900) for i, p in enumerate(rng.beta(4, 70, 500))]
    report = read("Title\n" + sheet(rows=[*rows[:100], *odd, *rows[100:]])).report
    assert report.partition("; the top of the range rests on ")[2] == named


def test_rates_that_are_known_exactly():
    exact = read("ad,rate,trials\na,1,1\nb,0.25,4\n", trials="inf")
    assert (exact.means.tolist(), exact.resamples) == ([0.25, 1], ())
    assert exact.report == "items.csv: 2 rows, 2 items, mean rate 62.5%, taken as exact"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (sheet() + "Gesamt,1162,3283\n", "1 total (row 7)"),
        (sheet() + ",1162,3283\n\nEnd of report", "1 closing line (row 9), 1 total (row 7)"),
        (sheet() + "合計,1162,3283\n合計,1162,3283\n", "2 totals (from row 7)"),
        (sheet(rows=[("", 1162, 3283), *ROWS]), "1 total (row 2)"),
        (sheet(rows=[*ROWS[:2], ("Total: Eclipse", 1, 9), *ROWS[2:]]), "1 total (row 4)"),
        (sheet() + "Total: Account,--,--\nTOTAL (5 items),7,9", "2 totals (from row 7)"),
        (sheet() + "End of report\n© 2026\n", "2 closing lines (from row 7)"),
    ],
)
@pytest.mark.parametrize("item", [None, "item"])
def test_what_is_no_item_is_left_out_and_reported(text, left_out, item, unfitted, chunks):
    found = read(text, item=item)
    assert found.counts == COUNTS
    assert found.report == f"items.csv: 5 rows, 5 items, mean rate 19.8%; left out {left_out}"


def test_names_that_only_begin_like_totals_are_items(unfitted):
    assert len(read(sheet() + "Sum (remix),1,9\nTotal Recall,2,9\n").counts) == 7


@pytest.mark.parametrize("row", ["x,--,--", "x,N/A,7", "x,<10,7", "x,8,7", "x,-1,7", "x", "x,,7"])
def test_bad_rows_are_refused_unless_skipped(row, unfitted, chunks):
    text = sheet().replace("c,", f"{row}\nc,")
    with pytest.raises(twotarget.InputError, match=r"row 4, column .*bad_rows: skip"):
        read(text)
    found = read(text, bad_rows="skip")
    assert found.counts == COUNTS
    assert found.report.endswith("left out 1 bad row (row 4)")


def test_a_total_is_found_although_some_of_its_parts_are_unreadable(unfitted):
    found = read(sheet() + "x,<10,<10\ny,0,0\nSumme,1164,3290\n", bad_rows="skip")
    assert found.report.endswith("1 total (row 9), 1 bad row (row 7), 1 item with no trials")


@pytest.mark.parametrize(
    ("text", "parameters", "message"),
    [
        ("successes,trials\n1,2\n\n5,4\n", "", 'row 4, column "successes": 5 is more than "tri'),
        ("title\nsuccesses,trials\n1,2\n0,-4\n", "", 'row 4, column "trials": -4 is negative'),
        ("rate\n0.1\n4.5\n", "", 'row 3, column "rate": 4.5 is above 1'),
        ("item,successes,trials\na,1,2\nb,,4\n", "", 'column "successes": the cell is empty'),
        ("item,rate\na,0.1\nb,n/a\n", "", 'row 3, column "rate": "n/a" is not a number'),
        ("rate\n0.1\nn/a\n", "", 'row 3, column "rate": "n/a" is not a number'),
        ("successes,trials\n1,2.5\n", "", 'row 2, column "trials": "2.5" is not a whole number'),
        ("\nitem,successes,views\na,1,2\n", "", 'row 2, column "trials": not found'),
        ("item,rate\na,0.5\nb,0,045\n", "", "row 3: more cells than the header"),
        ("item,rate\nb,0,0,45\n", "", "row 2: more cells than the header"),
        ("successes;trials\n1;2.000\n", "", "thousands separator"),
        ("successes;trials\n1.250;2000\n", "", "thousands separator"),
        ('item,rate\na,0.1\n"b 5 inch,0.2\n"c",0.3\n', "", "row 3: a quote opens here"),
        ("rate,rate\n0.1,0.2\n", "", "two columns have this name"),
        ("successes,trials\n", "", "rows of data"),
        ("successes,trials\n1,1\n0,1\n", "", "no item has two trials"),
        ("successes,trials\n0,5\n0,9\n", "", "every trial had the same result"),
        ("successes,trials\n--,5\n", "bad_rows=skip", "no row can be read"),
        ("item,click\nA,0\nA,1\nB,0\n", "rate=click", "set item and trials: 1"),
        ("click\n0\n1\n0\n", "rate=click,trials=1", "set item to the column"),
        ("q,Clicks,Impressions,CTR\na,1,1,100%\nb,15,314,4.78%\n", "rate=CTR", "set trials to"),
        (DAILY, "", 'row 3, column "ad": the same as in row 2, and no column tells the rows'),
        (DAILY.replace("A", "7").replace("B", "8"), "", "set item to the column"),
        (",ad,successes,trials,cost\n0,A,1,9,1.5\n1,A,2,9,2.5\n", "", "set item to the column"),
        (DAILY, "item=advert", 'column "advert": not found'),
        (DAILY + "3,,1,9\n", "item=ad", 'row 6, column "ad": the cell is empty'),
        ("successes\n1\n7\n", "trials=5", "7 is more than trials, 5"),
        (workbook(), "", "the file is a workbook"),
        (gzip.compress(log().encode(), mtime=0), "", "the file is a gzip archive"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_place_and_the_cause(text, parameters, message):
    write("items.csv", text)
    refused = refusal(f"run --reservoir catalogue(items.csv,{parameters}) --horizons 10")
    assert refused.startswith("items.csv: ")
    assert message in refused


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"successes": "a", "rate": "b"}, "not both"),
        ({"successes": "a", "trials": "A"}, "the same column"),
        ({"successes": "a", "trials": "inf"}, "is for rates"),
        ({"trials": "0"}, "from 1 to 1e15"),
        ({"trials": "2.5"}, "not a whole number"),
    ],
)
def test_parameters_that_cannot_be_right(parameters, message):
    with pytest.raises(twotarget.InputError, match=message):
        read(sheet(), **parameters)


@pytest.mark.parametrize(
    ("text", "parameters", "message"),
    [
        ("ad,clicks,views\na,1,2\n", "", 'this row has "ad", "clicks", "views";'),
        ("ad,successes,views\na,1,2\n", "", 'this row has "ad", "successes", "views";'),
        ("Ads, by day\n\nAd;Klicks;Impr.\na;1,5;2\n", "", 'row has "Ad", "Klicks", "Impr.";'),
        ("ad\tclicks\nhats, red\t1\n", "rate=ctr", 'this row has "ad", "clicks";'),
        (DAILY, "item=advert", 'this row has "day", "ad", "successes", "trials";'),
        ("1,20\n3,40\n", "", "the file has no headings"),
        (",".join(f"c{i}" for i in range(100)), "", '"c59" and 40 more'),
    ],
)
def test_a_missing_column_is_shown_beside_those_that_are_there(text, parameters, message):
    write("items.csv", text)
    refused = refusal(f"run --reservoir catalogue(items.csv,{parameters}) --horizons 10")
    assert message in refused
    assert "set successes and trials" in refused


@pytest.mark.parametrize(
    ("pack", "kind"),
    [
        (lambda data: gzip.compress(data, mtime=0), "a gzip archive"),
        (bz2.compress, "a bzip2 archive"),
        (lzma.compress, "an xz archive"),
        (lambda data: lzma.compress(data, lzma.FORMAT_ALONE), "binary"),
        (pickle.dumps, "binary"),
    ],
)
def test_a_small_packed_file_is_refused_for_what_it_is(pack, kind):
    for count in range(1, 12):
        with pytest.raises(twotarget.InputError, match=f"the file is {kind}"):
            read(pack(sheet(rows=[(f"a{i}", 3 * i, 100 + i) for i in range(count)]).encode()))


def test_an_item_that_returns_in_a_later_chunk_is_noticed(chunks):
    with pytest.raises(twotarget.InputError, match='row 7, column "item": the same as in row 2'):
        read(sheet() + "a,1,9\n")


def test_a_pipe_is_refused_with_the_cause():
    os.mkfifo("pipe")
    assert "it is a pipe" in refusal("run --reservoir catalogue(pipe) --horizons 10")


def test_other_tables_keep_a_sum_and_take_only_whole_numbers():
    layout = {"outcome": counts}
    table = read_table(write("o.csv", "1\n2\n3\n"), layout, bare=True)
    assert table.columns["outcome"].tolist() == [1, 2, 3]
    with pytest.raises(twotarget.InputError, match=r'"1.5" is not a whole number$'):
        read_table(write("o.csv", "1\n1.5\n"), layout, bare=True)


def test_the_manifest_records_the_fit_and_the_file():
    write("items.csv", DAILY)
    shown = cli(
        "run --reservoir catalogue(items.csv,item=ad) --policy tuned --horizons 100 --no-plot"
    ).stdout
    assert shown.index("successes") < shown.index("regret")
    manifest = json.loads(Path("results/run.json").read_text())
    assert manifest["findings"][0]["fit"]["means"] == pytest.approx([55 / 2000])
    assert manifest["inputs"]["items.csv"]["path"] == "../items.csv"
    assert cli("run results/run.json -o -").stdout == Path("results/run.csv").read_text()
    write("items.csv", RATES)
    with pytest.raises(twotarget.InputError, match="has changed since"):
        twotarget.run("results/run.json")
