import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import twotarget
from tests.support import ROOT, cli, refusal, table, write
from twotarget.bandit.policies import POLICIES
from twotarget.cli import main
from twotarget.output import results
from twotarget.output.figures.curves import plot


@pytest.fixture
def saved():
    cli("run --m 2,3 --horizons 10,100 --method exact,simulate --no-plot -o a.csv")


def test_plot_joins_files_on_the_axes_asked_for(saved):
    cli("run --m 4,5 --reservoir beta(1,2) --horizons 30 --no-plot -o b.csv")
    cli("plot a.csv b.csv --x m --y excess -o both.svg")
    drawn = Path("both.svg").read_text("utf-8")
    assert all(text in drawn for text in ("uniform", "beta(1,2)", "best m", "in excess"))


def test_what_plot_refuses(saved):
    write("other.csv", "a,b\n1,2\n")
    write("photo.png", "precious")
    assert "not a results file" in refusal("plot other.csv")
    assert "cannot be read" in refusal("plot absent.csv")
    assert ".png, .pdf or .svg" in refusal("plot a.csv -o a.jpg")
    assert "--force" in refusal("plot a.csv -o photo.png")
    assert 'unknown parameter "c"; choose from horizon, m' in refusal("plot a.csv --x c")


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


def test_list_groups_the_policies_by_what_they_are_told():
    _, tail, nothing, reservoir, *_ = cli("list").stdout.split("\n\n")
    assert tail.splitlines()[1].startswith("  two-target(")
    assert all(f"\n  {name}" in nothing for name in ("empirical-gittins", "thompson", "random"))
    assert all(f"\n  {name}" in reservoir for name in ("tuned", "gittins", "bound"))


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
    line = "sweep --policy two-target,single-target --m 2,3 --horizons 9 --no-plot"
    assert "single-target" in cli(line).stdout


@pytest.mark.parametrize("shape", ["-5,95,0.05,0.01", "-50,50,0.5,0.01"])
def test_a_tail_too_thin_to_matter_does_not_spoil_the_run_or_its_figure(shape):
    policies = "--policy tuned,cbt,two-target --plot scaled_regret"
    cli(f"run --reservoir scipy(truncnorm,{shape}) {policies} --horizons 9,99")
    figure = plot(results.read_csv(Path("results/run.csv")), y="scaled_regret")
    assert not any("lower bound" in text.get_text() for text in figure.legends[0].texts)


def test_a_runs_own_x_axis():
    write("p.py", "import twotarget\ntwotarget.policy('mine')(lambda run=1: [run])")
    line = "run --plugin p.py --policy mine(run=[2,3]) --horizons 10"
    cli(f"{line} --no-plot -o default.csv")
    write("c.yaml", "horizons: 1\nx: run")
    cli(f"{line},20 c.yaml --no-plot -o chosen.csv")
    for name in ("default", "chosen"):
        assert json.loads(Path(f"{name}.json").read_text())["figure"]["x"] == "policy.run"
    assert 'c.yaml:2: x: unknown parameter "run"' in refusal(
        "run c.yaml --horizons 1e8 --policy ucb"
    )
    assert "would change nothing" in refusal("run --horizons 10 --x m --no-plot")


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
