"""What `run` and `sweep` write, and what they never overwrite."""

import json
import ntpath
import os
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.support import ROOT, cli, launch, refusal, snapshot, write
from twotarget.output import results

COLUMNS = (
    "reservoir,policy,m,horizon,label,method,replicates,regret,stderr,ci_low,ci_high,successes,"
    "failure_rate,scaled_regret,limit,lower_bound,arms,q05,median,q95,"
    "supply,batch,successes_low,successes_high,best_of,exponent,anytime_limit,told"
)


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_run_writes_three_files_and_prints_a_table():
    write("configs/mine.yaml", "policy: [two-target, single-target]\nhorizons: [10, 1e18]")
    assert "3.44598" in cli("run configs/mine.yaml").stdout
    assert names("results") == ["mine.csv", "mine.json", "mine.png"]
    header, first, *_, last = Path("results/mine.csv").read_text().splitlines()
    assert header == COLUMNS
    assert first.startswith("uniform,two-target,3,10,,exact,,3.44598400")
    assert last.startswith("uniform,single-target,,1000000000000000000,")


def test_the_manifest_repeats_the_run():
    flags = "--reservoir scipy(triang,0.5) --policy '[{name: two-target, m: 4, label: A}, ucb]'"
    cli(f"run {flags} --horizons 50 --seed 9 --precision 0.1 --no-plot")
    manifest = json.loads(Path("results/run.json").read_text())
    assert (manifest["format_version"], manifest["seed"]) == (3, 9)
    assert manifest["findings"][0]["tail"] == {"alpha": 2, "beta": 2}
    assert {"twotarget", "numpy", "python"} <= set(manifest["versions"])
    assert cli("run results/run.json -o -").stdout == Path("results/run.csv").read_text()
    write("new.json", json.dumps(manifest | {"format_version": 4}))
    assert "newer twotarget" in refusal("run new.json")


def test_standard_output_gets_the_csv_and_nothing_is_written():
    result = cli("run --horizons 10 -o -")
    assert result.stdout.startswith(COLUMNS)
    assert (result.stdout.count("\n"), result.stderr, snapshot()) == (2, "", {})


def test_the_same_experiment_replaces_and_another_moves_aside():
    line = "run --horizons 100 --method simulate --samples results/samples.csv"
    cli(line)
    hours = {name: Path("results", name).read_bytes() for name in names("results")}
    assert not cli(f"{line} --quiet").output
    assert "previous" not in names("results")
    assert "previous/run.csv" in cli(f"{line} --replicates 10 --no-plot").stderr
    cli(f"{line} --replicates 20 --no-plot")
    assert {name: Path("results/previous", name).read_bytes() for name in hours} == hours
    assert pd.read_csv("results/previous/run-2.csv").replicates[0] == 10
    assert "run.png" not in names("results")


@pytest.mark.parametrize("accident", ["edited", "manifest lost"])
def test_results_that_cannot_be_vouched_for_move_aside(accident):
    cli("run --horizons 10 --no-plot")
    kept = write("results/run.csv", Path("results/run.csv").read_text() + "my note\n").read_text()
    if accident == "manifest lost":
        Path("results/run.json").unlink()
    cli("run --horizons 10 --no-plot")
    assert Path("results/previous/run.csv").read_text() == kept


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.png", "s.csv"])
def test_a_strangers_file_needs_force(name):
    line = "run --horizons 10 --method simulate -o out.csv --samples s.csv"
    write(name, "precious")
    assert "--force" in refusal(line)
    cli(f"{line} --force")
    assert Path(name).read_bytes() != b"precious"


@pytest.mark.parametrize(
    "flags",
    [
        "-o items.csv",
        "-o link.csv",
        "-o c.csv",
        "-o x.csv --samples items.csv",
        "-o x.csv --samples x.json",
    ],
)
def test_an_input_is_never_an_output(flags):
    write("items.csv", "rate\n0.5\n")
    Path("link.csv").symlink_to("items.csv")
    write("c.json", '{"reservoir": "catalogue(items.csv)", "policy": "greedy", "horizons": 5}')
    assert "output" in refusal(f"run c.json --force {flags}")


@pytest.mark.parametrize("output", ["file/x.csv", "folder", "x" * 300, "figure.png", "new/", "''"])
def test_an_unwritable_output_is_found_before_the_work(output):
    write("file", "")
    Path("folder").mkdir()
    refusal(f"run --policy thompson --horizons 1e8 -o {output}")


def test_labels_stay_text():
    labels = ["=1+1", "$x_1$ & <b>", "'=quoted", "_hidden", "NA", "007", r"$\bad{$", "ours, m=3"]
    policies = [{"name": f"k-failure({k})", "label": text} for k, text in enumerate(labels, 1)]
    write("c.yaml", json.dumps({"horizons": [10, 20], "policy": policies}))
    cli("run c.yaml --no-plot")
    stored = pd.read_csv("results/c.csv", dtype=str, na_filter=False)
    assert not stored.label.str.match("[=+@-]").any()
    assert list(results.read_csv(Path("results/c.csv")).label[::2]) == labels
    cli("plot results/c.csv -o c.svg")
    assert set(labels) <= {node.text for node in ElementTree.parse("c.svg").iter()}


def test_no_display_is_needed_and_the_papers_policies_need_no_numba(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "module://absent_backend")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    monkeypatch.delenv("DISPLAY", raising=False)
    imports = launch(f"run {ROOT / 'configs/figure1.yaml'}").communicate()[1]
    assert (
        Path("results/figure1.png").stat().st_mtime >= Path("results/figure1.csv").stat().st_mtime
    )
    assert "numpy" in imports
    assert "llvmlite" not in imports
    assert "numpy" not in launch("--help").communicate()[1]


def test_sweep_finds_the_best_m():
    lines = cli("sweep --m 2..10 --horizons 1e3,1e4,1e6").stdout.splitlines()
    assert [line.split()[4] for line in lines[1:4]] == ["3", "5", "9"]
    assert names("results") == ["sweep.csv", "sweep.json", "sweep.png"]
    cli("sweep --m 2 --no-plot")
    assert list(pd.read_csv("results/sweep.csv").horizon) == [10**k for k in range(2, 9)]


def test_sweep_names_the_m_that_simulation_cannot_tell_apart():
    write("c.yaml", "horizons: 1e4\nmethod: simulate\nm: 3")
    best = cli("sweep c.yaml --m 4,5,200 --no-plot").stdout.splitlines()[1].split()
    assert {best[4], *best[7:]} == {"4", "5"}
    assert Path("results/c-sweep.csv").exists()
    assert "nothing to sweep" in refusal("sweep --policy cbt")


@pytest.mark.parametrize(
    "line", ["run --horizons 10 -o a.csv", "plot a.csv", "classify --game apple-tasting -o a.png"]
)
def test_a_different_or_edited_figure_moves_aside(line):
    cli("run --horizons 10 --no-plot -o a.csv")
    edited = write("a.png", b"\x89PNG drawn by twotarget, then retouched").read_bytes()
    assert "previous/a.png" in cli(line).stderr
    assert names("previous") == ["a.png"]
    assert Path("previous/a.png").read_bytes() == edited


CATALOGUE = "run --reservoir catalogue(items.csv) --policy k-failure --no-plot --horizons"


@pytest.mark.parametrize("output", ["a.csv", "out/a.csv", "previous/a.csv"])
def test_a_manifest_finds_its_catalogue_before_and_after_it_is_set_aside(output):
    write("items.csv", "rate\n0.25\n0.5\n")
    for horizon in (10, 20):
        cli(f"{CATALOGUE} {horizon} -o {output}")
    for folder in (Path(output).parent, Path(output).parent / "previous"):
        assert cli(f"run {folder}/a.json -o -").stdout == (folder / "a.csv").read_text()
    write("items.csv", "rate\n0.5\n")
    assert "has changed" in refusal(f"run {folder}/a.json")


def test_an_input_on_another_drive(monkeypatch):
    items = write("items.csv", "rate\n0.25\n0.5\n").resolve()
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", lambda *paths: ntpath.relpath("D:/items.csv", "C:/out"))
        cli(f"{CATALOGUE} 10 -o a.csv")
    assert json.loads(Path("a.json").read_text())["inputs"]["items.csv"]["path"] == str(items)
    assert cli("run a.json -o -").stdout == Path("a.csv").read_text()


def test_a_damaged_manifest_is_called_so():
    cli("run --horizons 10 --no-plot -o a.csv")
    whole = Path("a.json").read_text()
    for text in (whole[:99], whole.replace('"inputs"', '"x"'), whole.replace('"format_', '"')):
        write("a.json", text)
        assert "manifest is damaged" in refusal("run a.json")
