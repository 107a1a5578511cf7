from pathlib import Path

import pytest
from click.testing import CliRunner

import twotarget
from tests.support import ROOT, cli, refusal, table, write
from twotarget.bandit.policies import POLICIES
from twotarget.cli import main


@pytest.fixture
def saved():
    cli("run --m 2,3 --horizons 10,100 --method exact,simulate --no-plot -o a.csv")


@pytest.mark.parametrize("x", ["horizon", "m"])
@pytest.mark.parametrize(
    ("y", "label"),
    [
        ("failure_rate", "failure rate"),
        ("excess", "in excess"),
        ("successes", "successes"),
        ("arms", "arms"),
    ],
)
def test_plot_redraws(saved, x, y, label):
    cli(f"plot a.csv --x {x} --y {y} -o a.svg")
    assert label in Path("a.svg").read_text("utf-8")


def test_plot_joins_files_and_embeds_no_type_3_font(saved):
    cli("run --policy greedy(1..14) --reservoir beta(1,2) --horizons 30 --no-plot -o b.csv")
    for _ in range(2):  # The second time, it knows its own file.
        cli("plot a.csv b.csv --y scaled_regret -o both.pdf")
    pdf = Path("both.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_what_plot_refuses(saved):
    write("other.csv", "a,b\n1,2\n")
    write("photo.png", "precious")
    assert "not a results file" in refusal("plot other.csv")
    assert "cannot be read" in refusal("plot absent.csv")
    assert ".png, .pdf or .svg" in refusal("plot a.csv -o a.jpg")
    assert "--force" in refusal("plot a.csv -o photo.png")


def test_targets_as_a_table_and_as_csv():
    text = cli("targets --policy two-target --horizons 2000 --m 5").stdout
    assert [line.split() for line in text.splitlines()[-3:]] == [
        ["failure", "target"],
        ["1", "10"],
        ["5", "158"],
    ]
    assert cli("targets --policy k-failure(2) --horizons 9 -o -").stdout.endswith(",9,,2,inf\n")
    assert "not a fixed schedule" in refusal("targets --policy two-target-anytime --horizons 9")
    assert "Keep the first arm" in cli("targets --policy schedule(0) --horizons 9").stdout


@pytest.mark.parametrize("policy", ["tuned", "cbt"])
def test_printed_targets_are_the_policy(policy):
    found = table(f"targets --policy {policy} --reservoir beta(1,2) --horizons 3000")
    twotarget.policy("copy")(lambda: dict(zip(found.failure, found.target, strict=True)))
    regrets = twotarget.run(policy=[policy, "copy"], reservoir="beta(1,2)", horizons=3000).regret
    assert regrets[0] == regrets[1]


def test_list_shows_every_name():
    text = cli("list").stdout
    for name in [*POLICIES, "catalogue(file", "beta(a, b)", "spam(cost?)", "neighbourhood-watch"]:
        assert f"\n  {name}" in text


def test_init_never_overwrites():
    write("mine/figure1.yaml", "edited")
    assert "figure1.yaml, which is edited" in cli("init mine").stdout
    assert Path("mine/figure1.yaml").read_text() == "edited"
    assert {p.name for p in Path("mine").iterdir()} == {
        p.name for p in (ROOT / "configs").iterdir()
    }


def test_targets_keeps_the_results_in_its_way(saved):
    earlier = Path("a.csv").read_bytes()
    assert "previous" in cli("targets --horizons 99 -o a.csv").stderr
    assert not cli("targets --horizons 99 -o a.csv").stderr
    assert Path("previous/a.csv").read_bytes() == earlier


def test_a_sweep_still_reports_policies_without_m():
    assert "single-target" in cli("sweep --policy two-target,single-target --horizons 9").stdout
    cli("plot results/sweep.csv -o sweep.svg")
    assert "not shown" in Path("sweep.svg").read_text("utf-8")


@pytest.mark.parametrize("shape", ["-5,95,0.05,0.01", "-50,50,0.5,0.01"])
def test_a_tail_too_thin_to_matter_does_not_spoil_the_run_or_its_figure(shape):
    cli(f"run --reservoir scipy(truncnorm,{shape}) --policy tuned,cbt,two-target --horizons 9,99")
    cli("plot results/run.csv --y scaled_regret -o run.svg")
    assert "lower bound" not in Path("run.svg").read_text("utf-8")


def test_what_a_plugin_prints_stays_out_of_the_targets_csv():
    write("p.py", "import twotarget\ntwotarget.policy('loud')(lambda: print('hello') or [3])")
    result = cli("targets --plugin p.py --policy loud --horizons 9 -o -")
    assert result.stdout.startswith("reservoir,policy,")


def test_plot_finds_the_files_beside_a_csv_of_any_name():
    cli("run --horizons 10,100 --plot excess -o trial.v1")
    drawn = Path("trial.v1.png").read_bytes()
    assert cli("plot trial.v1").stdout == "Wrote trial.v1.png\n"
    assert Path("trial.v1.png").read_bytes() == drawn


@pytest.mark.parametrize("command", ["run", "targets"])
def test_standard_output_is_utf_8_on_any_console(command):
    arguments = [command, "--policy", "{name: cbt, label: β}", "--horizons", "9", "-o", "-"]
    assert ",β,".encode() in CliRunner(charset="cp1252").invoke(main, arguments).stdout_bytes
