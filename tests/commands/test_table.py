"""`twotarget table`."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.commands.made_up import made_up, row
from tests.support import ROOT, cli, refusal, write
from twotarget.output import report, results


def cells(*rows, flags=""):
    write("a.csv", results.to_csv(results.complete(made_up(*rows))))
    lines = cli(f"table a.csv {flags}").stdout.split("\n\n")[0].splitlines()
    header, _, *body = ([cell.strip() for cell in line[2:-2].split(" | ")] for line in lines)
    return [header, *body]


def test_the_best_is_bold_with_those_that_cannot_be_told_from_it():
    assert cells(
        row("bound", 11),
        row("optimal", 12),
        row("best", 20, error=3),
        row("close", 24.9, error=4),  # The difference has a half-width of 5.
        row("behind", 25.1, error=4),
        row("exact", 23.1),
        row("exact", 19, error=9),
        row("exact", 1234.56, 10**6),
        row("p(c=2)", 1300, 10**6, error=0.123, best_of="p(c=[1,2])"),
    ) == [
        ["reservoir", "policy", "n = 100", "n = 1e6"],
        ["uniform", "bound", "11.00", ""],
        ["", "optimal", "12.00", ""],
        ["", "best", "**20.0 ± 3.0**", ""],
        ["", "close", "**24.9 ± 4.0**", ""],
        ["", "behind", "25.1 ± 4.0", ""],
        ["", "exact", "23.10", "**1,235**"],
        ["", "p, best c", "", "1,300.00 ± 0.12"],
        ["", "winning c", "", "2"],
    ]


def test_a_lopsided_interval_counts_by_its_longer_side():
    rows = [row("a", 92), row("b", 99, error=8, ci_high=100)]
    assert [line[2] for line in cells(*rows)[1:]] == ["**92.00**", "**99.0 ± 8.0**"]
    assert report.summary(results.complete(made_up(*rows))).split()[-4:-2] == ["99", "8"]


def test_each_reservoir_and_world_has_its_own_contest():
    worlds = [{}, {"supply": "all"}, {"reservoir": "beta(1,2)"}]
    rows = [row(p, 20 * i + (p == "ab"[i % 2]), **w) for i, w in enumerate(worlds, 1) for p in "ab"]
    assert cells(*rows)[1:] == [
        ["uniform, endless supply", "a", "**20.00**"],
        ["", "b", "21.00"],
        ["uniform, supply = all", "a", "41.00"],
        ["", "b", "**40.00**"],
        ["beta(1,2), endless supply", "a", "**60.00**"],
        ["", "b", "61.00"],
    ]


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ("successes", ["**80.00 (70.00 to 85.00)**", "70.0 ± 2.0"]),
        ("excess", ["**100.0%**", "200% ± 20%"]),
        ("arms", ["7.000", "7.000"]),
    ],
)
def test_other_quantities(y, expected):
    rows = [row("a", 20, successes_low=70, successes_high=85), row("b", 30, error=2)]
    assert [line[2] for line in cells(*rows, flags=f"--y {y}")[1:]] == expected


def test_policies_for_a_game_compete():
    games = results.read_csv(ROOT / "tests/stored/format-1/game.csv")
    write("g.csv", results.to_csv(games.assign(game="spam", opponent=["worst", "[1,0]"] * 2)))
    assert cli("table g.csv").stdout.count("**") == 4


def test_labels_stay_text():
    rows = [row("a", 20, label="[*a*|<b>$x_1$\n50% & #β\\{"), row("b", 30, error=2)]
    assert cells(*rows)[1][1] == r"\[\*a\*\|\<b>\$x\_1\$ 50% \& #β\\{"
    cli("table a.csv -o a.tex")
    lines = [" ".join(line.split()) for line in Path("a.tex").read_text("utf-8").splitlines()]
    assert lines[2:] == [
        r"\begin{tabular}{llr}",
        r"\hline",
        r"reservoir & policy & n = 100 \\",
        r"\hline",
        r"uniform & {[}{*}a{*}\textbar{}\ensuremath{<}b\ensuremath{>}\$x\_1\$ 50\% \& \#"
        r"\ensuremath{\beta}{\textbackslash}\{ & \textbf{20.00} \\",
        r"& b & 30.0 \ensuremath{\pm} 2.0 \\",
        r"\hline",
        r"\end{tabular}",
    ]


LABELS = ["ϵ-greedy", "ℓ₂ rule", "Łódź ✓", "«Wałęsa» ✗", "e\u0301 ≤ √n → ∞", "[a] ~^ x² ε Ω"]


def tex_of(*labels):
    cells(*(row(f"p{i}", 20, error=1, label=x, told="reservoir") for i, x in enumerate(labels)))
    return cli("table a.csv -o a.tex").stderr, Path("a.tex").read_text("utf-8")


def test_labels_become_macros_or_the_command_says_what_they_need():
    said, text = tex_of(*LABELS)
    assert not said
    assert text[text.index(r"\begin") :].isascii()
    said, text = tex_of("ℝ", "жадный", "目")
    assert r"For ℝ, the document may need \usepackage{amsmath,amssymb}." in said
    assert "For аджйны目, use XeLaTeX" in said
    assert "% For ℝ" in text
    assert "жадный" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    ("labels", "preamble"), [(LABELS, ""), (["ℝ ≲ ∅"], r"\usepackage{amsmath,amssymb}")]
)
def test_pdflatex_compiles_the_table(labels, preamble):
    tex_of(*labels)
    body = r"\begin{document}\input{a}\end{document}"
    write("paper.tex", r"\documentclass{article}" + preamble + body)
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Missing character" not in Path("paper.log").read_bytes()


@pytest.mark.parametrize("name", ["t.md", "t.tex"])
def test_no_table_is_lost(name):
    cells(row("a", 20))
    write(name, "my paper")
    assert "--force" in refusal(f"table a.csv -o {name}")
    cli(f"table a.csv -o {name} --force")
    assert not cli(f"table a.csv -o {name}").stderr
    edited = write(name, Path(name).read_text("utf-8") + "my note").read_bytes()
    assert "previous" in cli(f"table a.csv -o {name}").stderr
    assert Path("previous", name).read_bytes() == edited
    assert "twotarget table" in refusal(f"run --horizons 10 -o {name}")


def test_what_table_refuses():
    cells(row("a", 20, lower_bound=None))
    assert ".md or .tex" in refusal("table a.csv -o a.txt")
    assert "no row has a value for excess" in refusal("table a.csv --y excess")
    assert "games and for reservoirs" in refusal(
        f"table a.csv {ROOT}/tests/stored/format-1/game.csv"
    )


def test_a_policy_that_was_told_the_reservoir_is_marked():
    rows = [row(told, 20, told=told) for told in ("reservoir", "moments", "tail", "nothing")]
    assert [line[1] for line in cells(*rows)[1:]] == ["reservoir †", "moments", "tail", "nothing"]
    assert cli("table a.csv").stdout.endswith(" † told the whole reservoir.\n")
    cells(*rows[1:])
    assert "†" not in cli("table a.csv").stdout


def test_differences_from_a_baseline():
    assert (
        cells(
            row("base", 20, error=3),
            row("base", 50, 400),
            row("close", 24.9, error=4),  # The difference has a half-width of 5.
            row("close", 50 + 1e-9, 400),
            row("ahead", 14.9, error=4, ci_high=15),
            row("ahead", 49.5, 400),
            row("ahead", 70, 900),
            row("exact", 23.1),
            row("once", 90, error=1, ci_low=None, ci_high=None),
            row("close", 30, reservoir="beta(1,2)"),
            flags="--against base",
        )[1:]
        == [
            ["uniform", "base (baseline)", "20.0 ± 3.0", "50.00", ""],
            ["", "close", "+4.9 ± 5.0", "0", ""],
            ["", "ahead", "**−5.1 ± 5.0**", "**−0.5000**", "n/a"],
            ["", "exact", "**+3.1 ± 3.0**", "", ""],
            ["", "once", "+70.00", "", ""],
            ["beta(1,2)", "close", "n/a", "", ""],
        ]
    )
    cli("table a.csv --against base -o a.tex")
    text = Path("a.tex").read_text("utf-8")
    assert r"\textbf{+3.1 \ensuremath{\pm} 3.0}" in text
    assert "n/a means that the baseline has no value there" in text


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ("successes", "**−10.0 ± 5.0**"),
        ("failure_rate", "**+0.100 ± 0.050**"),
        ("scaled_regret", "**+1.00 ± 0.50**"),
        ("excess", "**+100% ± 50%**"),
        ("arms", "+2.000"),
    ],
)
def test_differences_of_other_quantities(y, expected):
    rows = [row("a", 20, error=3), row("b", 30, error=4, arms=9)]
    assert cells(*rows, flags=f"--against a --y {y}")[2][2] == expected


RIVALS = [
    row("tuned", 10, told="reservoir"),
    row("tuned(reservoir=uniform)", 11),
    row("two-target", 12, m=2),
    row("two-target", 13, m=3),
    row("ucb(arms=10,c=0.5)", 14),
    row("ucb(arms=20,c=0.5)", 15, label="My Rule"),
    row("greedy(arms=9)", 16, best_of="greedy(arms=[3,9])"),
]


@pytest.mark.parametrize(
    ("typed", "regret"),
    [
        ("Tuned", 10),
        ("tuned †", 10),
        ("tuned(reservoir = Uniform)", 11),
        ("two_target(m=2)", 12),
        ("two-target, m = 3", 13),
        ("UCB(c=1/2, arms=1e1)", 14),
        ("ucb(10)", 14),
        ("my rule", 15),
        ("ucb(arms=20)", 15),
        ("greedy", 16),
        ("greedy(arms=[3, 9])", 16),
    ],
)
def test_a_baseline_is_named_as_a_user_would(typed, regret):
    lines = cells(*RIVALS, flags=f"--against '{typed}'")
    assert [line[2] for line in lines if "(baseline)" in line[1]] == [f"{regret}.00"]


def test_an_unknown_or_ambiguous_baseline_is_refused_with_the_choices():
    cells(*RIVALS)
    assert 'could be "ucb(arms=10,c=0.5)" or "My Rule"' in refusal("table a.csv --against ucb")
    for typed in ("cbt", "ucb(arms=7)", "''", "ucb("):
        assert 'choose "tuned" or "tuned(' in refusal(f"table a.csv --against {typed}")


def test_a_winners_settings_are_given_for_each_horizon():
    entry = "p(c=[1,2],k=5,m=[3,4])"
    rows = [row(f"p(c={c},k=5)", 20 * c, 100 * c, m=c + 2, best_of=entry) for c in (1, 2)]
    assert cells(*rows)[2:] == [["", "winning c", "1", "2"], ["", "winning m", "3", "4"]]


def test_results_on_different_files_of_one_name_are_not_mixed():
    for folder, rates in (("a", "0.1\n0.9"), ("b", "0.2\n0.5"), ("c", "0.1\n0.9")):
        write(f"{folder}/items.csv", f"rate\n{rates}\n")
        config = f"reservoir: catalogue(items.csv)\npolicy: k-failure({ord(folder) - 96})"
        cli(f"run {write(f'{folder}/{folder}.yaml', config)} --horizons 50 --no-plot")
    assert cli("table results/a.csv results/c.csv").stdout.count("k-failure") == 2
    for command in ("table", "plot -o both.png"):
        said = refusal(f"{command} results/a.csv results/b.csv")
        assert 'different files called "items.csv"' in said


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_two_versions_of_a_policy_need_labels_of_their_own(method):
    source = (
        "import twotarget\n@twotarget.policy('mine')\ndef mine(): return twotarget.Schedule({})"
    )
    for version, targets in enumerate(([3, 60], [20, 60])):
        plugin = write("mine.py", source.format(targets))
        line = f"run --plugin {plugin} --horizons 1000 --method {method} --no-plot"
        cli(f"{line} --policy mine -o bare{version}.csv")
        write("c.yaml", f"policy: [{{name: mine, label: v{version}}}, cbt]")
        cli(f"{line} c.yaml -o named{version}.csv" + f" --seed {version}" * (method != "exact"))
    assert 'different policies called "mine"' in refusal("table bare0.csv bare1.csv")
    shown = cli("table named0.csv named1.csv --against v0").stdout
    assert "v0 (baseline)" in shown
    assert "v1" in shown


def test_a_reservoirs_label_in_one_file_is_not_taken_for_a_policys():
    write("flat.yaml", "reservoir: {name: uniform, label: Flat}\npolicy: cbt")
    cli("run flat.yaml --horizons 100 --no-plot -o flat.csv")
    cli("run flat.yaml --horizons 100 --no-plot --policy k-failure -o also.csv")
    cli("run --horizons 100 --no-plot -o plain.csv")
    mixed, agreed = (cli(f"table flat.csv {other}.csv").stdout for other in ("plain", "also"))
    assert "| cbt" in mixed
    assert "Flat" not in mixed
    assert "| cbt" in agreed
    assert "| Flat" in agreed


def test_a_setting_names_the_row_that_was_given_it_and_not_one_where_it_won():
    entry = "two-target(m=[3,5])"
    won = [row("two-target", 10 * m, 100 * m, m=m, best_of=entry) for m in (3, 5)]
    lines = cells(*won, row("two-target", 31, 300, m=3), flags="--against two-target(m=3)")
    assert [line[2] for line in lines if "(baseline)" in line[1]] == ["31.00"]
    assert "no policy here" in refusal("table a.csv --against two-target(m=5)")


@pytest.mark.parametrize(("typed", "regret"), [("ucb(c=2)", 20), ("thompson(prior=flat)", 40)])
def test_a_baseline_may_spell_out_its_defaults(typed, regret):
    calls = ["ucb(c=0.1)", "ucb", "thompson(prior=fitted)", "thompson"]
    lines = cells(*(row(x, 10 * i) for i, x in enumerate(calls, 1)), flags=f"--against {typed}")
    assert [line[2] for line in lines if "(baseline)" in line[1]] == [f"{regret}.00"]


def test_rounding_is_no_difference():
    cli("run --policy ucb,thompson,two-target --supply 1 --horizons 100 --replicates 100 -o a.csv")
    assert results.read_csv(Path("a.csv"))[["regret", "stderr"]].eq(0).all(axis=None)
    assert "**" not in cli("table a.csv --against ucb").stdout
    rows = [row("a", 3, error=1e-15), row("b", 3 + 1e-14, error=1e-15)]
    assert [line[2] for line in cells(*rows)[1:]] == ["**3.000 ± 0.000**"] * 2


def test_the_caption_says_when_the_baseline_has_no_interval():
    once = row("once", 90, error=1, ci_low=None, ci_high=None)
    assert cells(once, row("exact", 20), flags="--against once")[2][2] == "−70.00"
    assert "has no interval" in cli("table a.csv --against once").stdout


@pytest.mark.parametrize(
    "saved",
    [
        {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"},
        {"sep": ";", "encoding": "utf-8-sig"},
        {"sep": "\t", "encoding": "utf-16"},
    ],
)
def test_results_that_a_spreadsheet_saved_again_give_the_same_table(saved):
    rows = [row("p(a=1,b=2)", 20.5, error=1.25, reservoir="beta(1,2)"), row("q", 3, label="café")]
    cells(*rows)
    results.read_csv(Path("a.csv")).to_csv("b.csv", index=False, **saved)
    assert cli("table b.csv").stdout == cli("table a.csv").stdout
