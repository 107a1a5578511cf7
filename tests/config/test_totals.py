"""Total rows, as advertising tools and spreadsheets write them, and items that look like them."""

import numpy as np
import pytest

from tests.support import cli, write
from twotarget import InputError
from twotarget.catalogue import Columns, read_items

ADS = "on,red,3,100 / on,blue,5,200 / off,green,9,400"
COUNTS = [(3, 100), (5, 200), (9, 400)]
HEADER = "state,ad,successes,trials"


@pytest.fixture(autouse=True, params=[10**6, 12], ids=["whole", "chunked"])
def chunks(request, monkeypatch):
    monkeypatch.setattr("twotarget.sheets.sheet.CHUNK_CELLS", request.param)


def save(lines):
    return write("items.csv", lines.replace(" / ", "\n") + "\n")


def read(lines, **columns):
    """The items' counts, and the rows that were taken for totals."""
    items = read_items(save(lines), Columns(**columns))
    counts = zip(items.successes.tolist(), items.trials.tolist(), strict=True)
    return sorted(counts), list(items.left_out.get("total", []))


@pytest.mark.parametrize(
    ("lines", "totals"),
    [
        (f"{ADS} / ,Total: shown,17,700 / ,Total - account,20,900", [5, 6]),
        (f"{ADS} / --,Total: Search,4,50 / --,Total: Video,--,--", [5, 6]),
        (f"{ADS} / on,Total - Search,8,300 / on,Total - account,20,900", [5, 6]),
        (f"{ADS} / Total - all but removed ads, --,20,900 / Total - Display, --,0,0", [5, 6]),
        (f"{ADS} / Gesamt: Konto,--,20,900 / Gesamt: Suche,--,1,9 / Gesamt: A,--,0,0", [5, 6, 7]),
        (f"{ADS} / Total\u00a0: compte,--,20,900", [5]),
        (f"{ADS} / ,合計: アカウント,20,900", [5]),
        (
            f"{ADS} / -,Search total,17,700 / -,Audience total,0,0 / -,Overall total,20,900",
            [5, 6, 7],
        ),
        (f"{ADS} / on,Grand Total,17,700 / on,TOTAL,20,900 / ©2026 The platform", [5, 6]),
        (f",Total,20,900 / {ADS}", [2]),
        (f",,20,900 / {ADS}", [2]),
        (
            "on,red,3,100 / on,blue,5,200 / on Total,,8,300 / off,green,9,400 / off Total,,9,400",
            [4, 6],
        ),
        ("on,red,3,100 / on,blue,5,200 / on,,8,300 / off,green,9,400 / off,,9,400", [4, 6]),
        ("on,All,8,300 / on,red,3,100 / on,blue,5,200 / off,All,9,400 / off,green,9,400", [2, 5]),
        ("on,red,3,100 / on,blue,5,200 / on,Subtotal,8,300 / off,green,9,400", [4]),
        (
            "on,red,3,100 / on,blue,5,200 / on,Hats total,8,300 / off,green,9,400 / x,y,17,700",
            [4, 6],
        ),
    ],
)
@pytest.mark.parametrize("item", [None, "ad", "row"])
def test_totals_are_left_out_wherever_they_are_named(lines, totals, item):
    assert read(f"{HEADER} / {lines}", item=item) == (COUNTS, totals)


def test_the_run_says_what_it_left_out():
    save(f"{HEADER} / on,red,3,100 / on,blue,5,200 / ,Total: shown,8,300 / ,Total - all,20,900")
    said = cli("run --reservoir catalogue(items.csv) --policy tuned --horizons 10 --no-plot").stderr
    assert "2 rows, 2 items" in said
    assert "left out 2 totals (from row 4)" in said


@pytest.mark.parametrize("hidden", [0, 50], ids=["exact", "with ads that are not shown"])
@pytest.mark.parametrize("seed", range(3))
def test_each_days_total_is_left_out_in_any_order_of_rows(hidden, seed):
    rows = []
    for day in range(1, 4):
        rows += [f"{day},A,{day},100", f"{day},B,4,50", f"{day},Total,{day + 4},{150 + hidden}"]
    rows = np.random.default_rng(seed).permutation(rows) if seed else rows
    counts, totals = read(" / ".join(["day,ad,successes,trials", *rows]), item="ad")
    assert (counts, len(totals)) == ([(6, 300), (12, 150)], 3)


@pytest.mark.parametrize(("total", "name"), [("Total", "total"), ("Total: May", "Total - Eclipse")])
def test_an_item_stays_beside_totals_that_are_worded_otherwise(total, name):
    days = [
        f"{day},A,1,100 / {day},{name},4,50 / {day},B,2,70 / {day},{total},7,220" for day in "12"
    ]
    lines = " / ".join(["day,ad,successes,trials", *days])
    assert read(lines, item="ad") == ([(2, 200), (4, 140), (8, 100)], [5, 9])


def test_totals_within_totals():
    lines = (
        "campaign,set,ad,successes,trials / c,All,All,17,700 / c,s,All,8,300 / c,s,red,3,100 / "
        "c,s,blue,5,200 / c,t,All,9,400 / c,t,green,9,400 / d,All,All,3,30 / d,u,All,3,30 / "
        "d,u,pink,1,10 / d,u,grey,2,20"
    )
    assert read(lines, item="ad") == ([(1, 10), (2, 20), *COUNTS], [2, 3, 6, 8, 9])


def test_a_stray_nul_moves_no_name_to_another_row():
    lines = f"{HEADER} / {ADS.replace('red', 'r' + chr(0) + 'éd')} / ,Total: account,20,900"
    assert read(lines) == (COUNTS, [5])


def test_totals_of_rates():
    rows = "on,red,3%,100 / on,blue,2.5%,200 / on,Subtotal,2.67%,300 / on,green,2.25%,400"
    assert read(f"state,ad,rate,trials / {rows}") == (COUNTS, [4])
    rows = "on,red,3% / on,Total Recall,2% / on,Total: account,2.5%"
    assert read(f"state,ad,rate / {rows}") == ([(0.02, 1), (0.03, 1)], [4])


@pytest.mark.parametrize(
    "name",
    ["Total Recall", "Colgate Total", "Totally red", "Sum 41", "All", "total", "Total - Eclipse"],
)
@pytest.mark.parametrize("lines", ["{} / " + ADS, ADS + " / {}", ADS + " / {} / ,Total,19,750"])
def test_items_that_look_like_totals_stay(name, lines):
    assert read(f"{HEADER} / {lines.format(f'on,{name},2,50')}")[0] == [(2, 50), *COUNTS]


@pytest.mark.parametrize(
    ("row", "counts"),
    [
        ("on,Total Recall,90,9000", (90, 9000)),  # It is larger than all the rest.
        ("on,Total Recall,9,400", (9, 400)),  # It is the same as its neighbour.
        (",Total Recall,9,401", (9, 401)),
    ],
)
def test_one_weak_sign_does_not_make_a_total(row, counts):
    assert read(f"{HEADER} / {ADS} / {row}") == (sorted([*COUNTS, counts]), [])


@pytest.mark.parametrize("label", ["Total", "All"])
def test_a_label_that_many_items_have_marks_no_total_though_one_is_a_sum(label):
    counts = [(1, 10), (2, 20), (3, 30), (7, 80), (5, 90), (0, 1), (0, 2)]
    rows = [f"a{i},{label if i < 5 else 'other'},{s},{t}" for i, (s, t) in enumerate(counts)]
    assert read(" / ".join(["ad,brand,successes,trials", *rows])) == (sorted(counts), [])


def test_the_run_says_that_it_kept_a_row_named_as_a_total():
    save(f"{HEADER} / {ADS} / on,total,2,50")
    said = cli("run --reservoir catalogue(items.csv) --policy tuned --horizons 10 --no-plot").stderr
    assert "kept 1 row (row 5) named like a total" in said


def test_a_bad_cell_is_still_refused_after_a_total_that_has_one():
    with pytest.raises(InputError, match='row 6, column "successes": "n/a" is not a number'):
        read(f"{HEADER} / ,Total: Video,--,-- / {ADS} / on,pink,n/a,9")


def test_a_file_of_totals_alone_is_refused():
    with pytest.raises(InputError, match="no row can be read"):
        read("state,ad,successes,trials / on,Total: a,--,-- / on,Total: b,--,--")
