"""`twotarget targets`."""

import math
from collections.abc import Sequence
from pathlib import Path

import click
import pandas as pd

from twotarget.bandit.jobs import BanditJob
from twotarget.bandit.rules.rising import Rising
from twotarget.bandit.rules.schedule import ALWAYS, Schedule, Scheduled
from twotarget.commands.arguments import Flags, input_paths, output_path, read_config, refuse_idle_m
from twotarget.commands.saving import save
from twotarget.config import plugins
from twotarget.config.values import MAX_CELLS
from twotarget.errors import InputError
from twotarget.output import files, report, results
from twotarget.output.columns import CELL
from twotarget.plan.bandit import BanditProblem
from twotarget.plan.problem import Subject
from twotarget.running.session import session


def targets(
    path: Path | None, flags: Flags, plugin: Sequence[Path], output: str | None, force: bool
) -> None:
    for file in plugin:
        plugins.load(file)
    config = read_config(path, flags)
    config.forbid("game", "only a bandit policy has targets")
    problem, horizons = BanditProblem(config), config.horizons()
    refuse_idle_m(problem, flags)
    if len(problem) * len(horizons) > MAX_CELLS:
        raise InputError(f"more schedules than the limit of {MAX_CELLS:,}")
    subjects = list(problem.subjects(horizons))
    for subject in subjects:
        assert isinstance(subject.job, BanditJob)
        if subject.job.rule.kind not in (Schedule, Rising):
            raise InputError(
                f"{subject.columns['policy']} is not a fixed schedule, nor a rising one",
                subject.where,
            )
        if subject.columns["best_of"]:
            raise InputError("best needs runs; take the setting that run names", subject.where)

    saved = [] if output in (None, "-") else [output_path(output)]
    inputs = input_paths(path, plugin, problem)
    with files.claim(saved, inputs, force):
        with session(None, None, cache=False, quiet=False, notes=problem.notes()) as runner:
            tables = [_tests(subject) for subject in runner.prepare(subjects)]
        if output is None:
            click.echo("\n\n".join(map(_text, subjects, tables, strict=True)))
            return
        csv = results.to_csv(pd.concat(tables))
        for file in saved:
            save(file, csv)
    click.echo(f"Wrote {output}\n" if saved else csv, nl=False)


def _tests(subject: Subject) -> pd.DataFrame:
    """A schedule that keeps its first arm still needs a row, so that it can be read back."""
    assert isinstance(subject.job, BanditJob) and isinstance(subject.job.rule, Scheduled)
    tests = subject.job.rule.at(subject.horizon).tests() or {1: 0}
    cell = {**subject.columns, "horizon": subject.horizon}
    table = pd.DataFrame(
        {name: cell[name] for name in ("reservoir", *CELL)}, range(len(tests)), dtype=object
    )
    needed = [math.inf if target == ALWAYS else target for target in tests.values()]
    return table.assign(failure=list(tests), target=pd.Series(needed, dtype=object))


def _text(subject: Subject, table: pd.DataFrame) -> str:
    if not table["target"].any():
        return f"{subject}\nKeep the first arm to the end."
    assert isinstance(subject.job, BanditJob)
    rising = "The targets rise with time, so test the arm whenever they do, too.\n"
    return (
        f"{subject}\n{rising * subject.job.rule.kind.one_run}"
        "At each failure listed, drop the arm if its successes are below the target.\n"
        "Keep an arm that passes the last.\n\n" + report.aligned(table[["failure", "target"]])
    )
