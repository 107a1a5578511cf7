"""Figures show the numbers in the results. Most tests read the Figure and never render it."""

import io
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.text import Text

from tests.commands.made_up import made_up, row
from tests.support import ROOT, cli
from twotarget import InputError
from twotarget.output import report, results
from twotarget.output.figures.curves import plot
from twotarget.output.figures.lettering import wrapped

ASYMPTOTIC, PROVEN = "lower bound on regret (asymptotic)", "bound: no policy does better"
TWO = [row("a", 20), row("a", 300, 10_000), row("b", 40, error=2), row("b", 500, 10_000, error=50)]


def legend(figure):
    [box] = figure.legends
    return {t.get_text(): h for t, h in zip(box.texts, box.legend_handles, strict=True)}


def drawn(figure, entry, panel=0):
    """The first line that looks like a legend's entry, as x and y. A level line has no x."""
    [sample] = [handle for text, handle in legend(figure).items() if text.startswith(entry)]
    axes, look = figure.axes[panel], (sample.get_color(), sample.get_linestyle())
    line = next(line for line in axes.lines if (line.get_color(), line.get_linestyle()) == look)
    x, y = line.get_xydata().T.round(9).tolist()
    return (x, y) if line.get_transform() is axes.transData else y[0]


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


@pytest.mark.parametrize(
    ("y", "label", "exact", "sampled", "errors", "bound"),
    [
        ("regret", "expected regret", [20, 300], [40, 500], [2, 50], [10, 100]),
        ("failure_rate", "failure rate", [0.2, 0.03], [0.4, 0.05], [0.02, 0.005], [0.1, 0.01]),
        ("scaled_regret", r"regret / $\sqrt{n}$", [2, 3], [4, 5], [0.2, 0.5], [1, 1]),
        ("excess", "of the lower bound", [1, 2], [3, 4], [0.2, 0.5], [0, 0]),
        ("successes", "successes per pull", [0.8, 0.97], [0.6, 0.95], [0.02, 0.005], [0.9, 0.99]),
    ],
)
def test_values_intervals_and_the_bound(y, label, exact, sampled, errors, bound):
    figure, n = plot(made_up(*TWO), y=y), [100, 10_000]
    [axes] = figure.axes
    assert axes.get_ylabel().endswith(label)
    named = {"successes": "upper bound on successes", "failure_rate": "lower bound on failure rate"}
    assert [drawn(figure, name) for name in ("a", "b", named.get(y, ASYMPTOTIC))] == [
        (n, exact),
        (n, sampled),
        (n, bound),
    ]
    [(points, _, [bars])] = axes.containers
    assert list(points.get_ydata()) == pytest.approx(sampled)
    ends = np.array(bars.get_segments())[:, :, 1]
    np.testing.assert_allclose(ends, np.outer(errors, [-1, 1]) + np.c_[sampled])
    assert (axes.get_yscale() == "log") == (y == "regret")


@pytest.mark.parametrize(("y", "ends"), [("regret", [0, 12]), ("successes", [88, 100])])
def test_a_lopsided_interval_is_drawn_as_it_is(y, ends):
    [(_, _, [bars])] = plot(made_up(row("a", 2, error=10, ci_low=0)), y=y).axes[0].containers
    assert bars.get_segments()[0][:, 1].tolist() == ends


def test_bound_rows_are_the_yardstick_of_their_own_reservoir_and_world():
    no_tail = {"reservoir": "discrete(means=[0.5,1])", "lower_bound": None}
    bounds = [row("bound", 0.5, **no_tail), row("bound", 2, 400, **no_tail)]
    bounds += [row("bound", 25, n, supply=5) for n in (100, 400)]
    for where, expected in [(no_tail, [59, 14]), ({}, [2, 0.5]), ({"supply": 5}, [0.2, 0.2])]:
        table = made_up(*(row(p, 30, n, **where) for p in "ax" for n in (100, 400)), *bounds)
        assert drawn(plot(table, y="excess"), "a")[1] == expected
    regret = plot(made_up(row("a", 9, **no_tail), *bounds[:2]))
    assert list(legend(regret)) == ["a", "exact", PROVEN]
    assert drawn(regret, PROVEN) == ([100, 400], [0.5, 2])


def test_an_asymptotic_ceiling_far_above_every_policy_is_left_out():
    for regret, shown in ((40, True), (60, False)):
        figure = plot(made_up(row("a", regret), row("b", 70)), y="successes")
        assert any("upper bound" in name for name in legend(figure)) == shown


def test_limits_come_from_their_columns():
    rows = [row("any", 3 * n**0.5, n, limit=2.5, anytime_limit=2.25) for n in (100, 400)]
    figure = plot(made_up(*rows), y="scaled_regret")
    assert drawn(figure, "conjectured limit with no horizon: 2.25") == 2.25
    assert [line.get_ydata()[0] for line in figure.axes[0].lines if line.get_ls() == ":"] == [2.5]


def test_one_horizon_and_one_swept_parameter_is_a_figure_of_that_parameter():
    pools = [row(f"plugin(size={k},c=1/3)", regret) for k, regret in [(3, 50), (300, 70), (30, 40)]]
    winner = row("other(size=9)", 35, best_of="other(size=[9,90])")
    figure = plot(made_up(*pools, row("tuned", 15), winner))
    assert (figure.axes[0].get_xlabel(), titles(figure)) == ("size", ["uniform, n = 100"])
    assert drawn(figure, "plugin(c=1/3)") == ([3, 30, 300], [50, 40, 70])
    assert drawn(figure, "best size") == ([30], [40])
    assert [drawn(figure, name) for name in ("tuned", "other, best", ASYMPTOTIC)] == [15, 35, 10]


@pytest.mark.parametrize(
    ("column", "values", "x", "title", "places"),
    [
        ("reservoir", ["beta(1,0.5)", "beta(1,2)"], "b", "beta(1,b)", [0.5, 2]),
        ("reservoir", ["uniform(0,0.5)", "uniform"], "High", "uniform(0,high)", [0.5, 1]),
        ("reservoir", ["scipy(t,1,loc=1/4)", "scipy(t,1,loc=2)"], None, "scipy(t,1)", [0.25, 2]),
        ("policy", ["p(horizon=10)", "p(horizon=20)"], "policy.horizon", "uniform", [10, 20]),
        ("policy", ['p(told="f(1,2)")', "p(told=flat)"], "told", "uniform", [0, 1]),
        ("m", [2, 5], None, "uniform", [2, 5]),
        ("supply", [10, "all"], None, "uniform", [0, 1]),
        ("batch", [None, 50], None, "uniform", [1, 50]),
    ],
)
def test_any_parameter_can_be_the_x_axis(column, values, x, title, places):
    rows = [row("p", regret) | {column: v} for regret, v in zip((20, 30), values, strict=True)]
    figure = plot(made_up(*rows), x)
    assert drawn(figure, "p") == (places, [20, 30])
    assert titles(figure) == [f"{title}, n = 100"]


def test_what_plot_refuses():
    rows = [row(f"p(b={i})", 20, reservoir=f"beta(1,{j})") for i in (1, 2) for j in (1, 2)]
    table = made_up(*rows)
    for arguments, message in [
        ((table, "b"), "b could be policy.b or reservoir.b"),
        ((table, None, "regrets"), 'did you mean "regret"'),
        ((table.drop(columns="regret"),), 'no column "regret"'),
        ((table[:0],), "no rows"),
        ((table.assign(arms=None), "horizon", "arms"), "no row has values"),
    ]:
        with pytest.raises(InputError, match=message):
            plot(*arguments)


def test_a_winner_is_one_line_whatever_its_settings():
    entry = "p(c=[1,2],k=5,m=[3,4])"
    rows = [row(f"p(c={c},k=5)", 20 * c, 100 * c, m=c + 2, best_of=entry) for c in (1, 2)]
    assert drawn(plot(made_up(*rows)), "p(k=5), best c and m") == ([100, 200], [20, 40])


def test_worlds_are_lines_for_one_policy_and_panels_for_rivals():
    rows = [row(p, 20, n, supply=s, batch=10) for p in "ab" for s in (5, None) for n in (100, 400)]
    alone, rivals = plot(made_up(*rows[:4])), plot(made_up(*rows))
    assert titles(alone) == ["a, uniform, batch = 10"]
    assert list(legend(alone))[:2] == ["supply = 5", "endless supply"]
    assert titles(rivals) == [
        "(a) uniform, supply = 5, batch = 10",
        "(b) uniform, endless supply, batch = 10",
    ]


def test_many_lines_are_dealt_among_panels_with_one_scale():
    figure = plot(made_up(*(row(f"p{i}", 20 + i, n) for i in range(13) for n in (100, 400))))
    solid = [[ln.get_ydata()[0] for ln in a.lines if ln.get_ls() == "-"] for a in figure.axes]
    assert solid == [list(range(20, 27)), list(range(27, 33))]
    assert figure.axes[0].get_ylim() == figure.axes[1].get_ylim()


def test_a_catalogues_range_is_drawn_and_printed():
    rows = [row("a", n / 2, n, successes_low=0.3 * n, successes_high=0.6 * n) for n in (100, 400)]
    [band] = plot(made_up(*rows), y="successes").axes[0].collections
    assert set(band.get_paths()[0].vertices[:, 1]) == {0.3, 0.6}
    [bar] = plot(made_up(rows[0]), y="successes").axes[0].collections
    assert bar.get_segments()[0].tolist() == [[0, 30], [0, 60]]
    header, first, _ = map(str.split, report.summary(results.complete(made_up(*rows))).split("\n"))
    printed = dict(zip(header, first, strict=True))
    assert (printed["successes_low"], printed["successes_high"]) == ("30", "60")


def test_games_have_a_panel_for_each_opponent_and_their_slopes():
    games = results.read_csv(ROOT / "tests/stored/format-1/game.csv")[:2]
    figure = plot(pd.concat([games, games.assign(horizon=10_000, regret=games.regret * 10)]))
    assert titles(figure) == ["(a) opponent: worst", "(b) opponent: [0.4,0.6]"]
    assert "spam(cost=1), exponential-weights (slope 0.50)" in legend(figure)


def test_a_figure_is_the_same_under_any_settings_and_has_no_type_3_font():
    def pdf():
        plot(made_up(TWO[0])).savefig(
            out := io.BytesIO(), format="pdf", metadata={"CreationDate": None}
        )
        return out.getvalue()

    plain = pdf()
    personal = {"font.family": "serif", "xtick.labelsize": 20, "savefig.facecolor": "red"}
    with mpl.rc_context(personal):
        assert pdf() == plain
    assert b"/FontFile2" in plain
    assert b"/Type3" not in plain
    assert plot(made_up(TWO[0]))._repr_png_().startswith(b"\x89PNG")


def test_a_label_falls_back_on_an_installed_font_or_is_reported(monkeypatch, capsys):
    stix = Path(mpl.get_data_path(), "fonts/ttf/STIXGeneral.ttf")  # It has this one kana.
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [__file__, str(stix)])
    [text, *_] = plot(made_up(row("a", 20, label="の"))).legends[0].texts
    assert text.get_fontfamily() == ["DejaVu Sans", "STIXGeneral"]
    assert not capsys.readouterr().err
    plot(made_up(row("a", 20, label="の目")))
    assert capsys.readouterr().err.startswith("No installed font has 目,")


def test_a_policy_that_was_told_the_reservoir_is_marked():
    rows = [row(told, 20, n, told=told) for told in ("reservoir", "moments") for n in (100, 400)]
    note = "† told the whole reservoir"
    assert list(legend(plot(made_up(*rows))))[:4] == ["reservoir †", "moments", "exact", note]
    assert note not in legend(plot(made_up(*rows[2:])))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_long_titles_and_names_are_whole_in_one_size_and_inside_the_figure(count):
    means = ",".join(f"0.{i}" for i in range(11, 50))
    reservoirs = [f"discrete(means=[{means}])", "uniform", "W" * 90, "a $1 and $2 b " * 9, "z"]
    names = [f"{'long name ' * 9}{letter}{' and more' * 9}" for letter in "AB"]
    rows = [
        row(name, 20, n, reservoir=reservoir)
        for reservoir in reservoirs[:count]
        for name in names
        for n in (100, 400)
    ]
    figure = plot(made_up(*rows))
    figure.draw_without_rendering()

    def letters(text):
        return "".join(text.replace("\\$", "$").split())

    assert [letters(text) for text in legend(figure)][:2] == [*map(letters, names)]
    assert figure.bbox.contains(*figure.legends[0].get_window_extent().min)
    for axes, reservoir in zip(figure.axes, reservoirs, strict=False):
        [title] = (t for t in axes.findobj(Text) if t.get_text() == axes.get_title("left"))
        assert letters(title.get_text()).endswith(letters(reservoir))
        assert title.get_fontsize() == 10
        assert title.get_window_extent().x1 <= axes.bbox.x1 + 0.1 * figure.dpi
        assert axes.bbox.height > 2 * figure.dpi


def test_where_good_arms_are_rare_the_default_figure_shows_successes():
    policies = "--policy 'tuned,schedule(targets=[0])' --horizons 1e3,1e4"
    cli(f"run --reservoir beta(4,250) {policies} --no-plot -o rare.csv")
    figure = plot(results.read_csv(Path("rare.csv")))
    low, high = figure.axes[0].get_ylim()
    tuned, random = (drawn(figure, name)[1][-1] for name in ("tuned", "schedule"))
    assert figure.axes[0].get_ylabel() == "expected successes per pull"
    assert tuned - random > (high - low) / 3
    cli("run rare.json --no-plot -o again.csv")
    cli(f"run --reservoir beta(4,250) {policies} --plot regret -o asked.csv")
    cli(f"run {policies} --no-plot -o common.csv")
    for name in ("rare", "again", "asked", "common"):
        expected = "successes" if name in ("rare", "again") else "regret"
        assert f"Expected {expected}." in cli(f"table {name}.csv").stdout


def points(axes):
    """Where each marker stands."""
    marked = (line for line in axes.lines if line.get_marker() not in ("None", "", "_"))
    return sorted((x, y) for line in marked for x, y in line.get_xydata().round(9).tolist())


def ticks(axes):
    return ["".join(label.get_text().split()) for label in axes.get_xticklabels()]


FAMILIES = ["uniform", "uniform(0,0.5)", "beta(1,2)", "beta(2,18)"]
FAMILIES += ["discrete(means=[0.1,0.5])", "discrete(means=[0.2,0.4])"]
THIRTY = [
    row(policy, 100 + 10 * i + j, 1000, error=j, reservoir=reservoir)
    for i, reservoir in enumerate(FAMILIES)
    for j, policy in enumerate("abcde")
]


@pytest.mark.parametrize("x", [None, "reservoir", "policy", "high", "b", "horizon"])
def test_every_row_is_drawn_whatever_the_families_and_the_axis(x):
    figure = plot(made_up(*THIRTY), x)
    heights = [y for axes in figure.axes for _, y in points(axes)]
    assert sorted(heights) == [one["regret"] for one in THIRTY]
    if x is None:
        assert titles(figure)[2] == "(c) beta(1,2), n = 1,000"
        assert [ticks(axes) for axes in figure.axes] == [list("abcde")] * 6


def test_reservoirs_go_along_x_under_their_labels_with_their_series_apart():
    table = made_up(*THIRTY)
    table["label"] = table.reservoir.map({"uniform": "flat"})
    figure = plot(table, "reservoir")
    [axes] = figure.axes
    assert ticks(axes) == ["flat", *FAMILIES[1:]]
    assert list(legend(figure))[:5] == list("abcde")
    assert len({x for x, _ in points(axes)}) == 30
    assert all(round(x) == (y - 100) // 10 for x, y in points(axes))
    assert ticks(plot(made_up(*THIRTY[::5])).axes[0]) == FAMILIES  # A lone policy's default.


@pytest.mark.parametrize("x", [None, "horizon"])
def test_policies_at_one_horizon_stand_side_by_side(x):
    rows = [row("bound", 12), row("a", 20, m=3), row("b", 30, error=2), row("c(k=1)", 25, error=1)]
    figure = plot(made_up(*rows), x)
    [axes] = figure.axes
    assert (ticks(axes), axes.get_xscale()) == (["a,m=3", "b", "c(k=1)"], "linear")
    assert points(axes) == [(0, 20), (1, 30), (2, 25)]
    bars = [bars.get_segments()[0].tolist() for _, _, [bars] in axes.containers]
    assert bars == [[[1, 28], [1, 32]], [[2, 24], [2, 26]]]
    assert (drawn(figure, PROVEN), titles(figure)) == (12, ["uniform, n = 100"])


def test_a_title_is_not_broken_within_a_setting():
    for length in range(10, 30):
        assert wrapped(f"{'x' * length}, n = 1,000", 2, 10).endswith("n = 1,000")


def test_no_interval_is_cut_off_on_a_wide_scale_of_excess():
    figure = plot(made_up(row("a", 11, error=4), row("b", 50, error=40)), y="excess")
    low, high = figure.axes[0].get_ylim()
    assert low < -0.3 < 8 < high
