"""`twotarget allocate`."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.commands.arguments import output_path
from twotarget.commands.saving import save
from twotarget.errors import InputError
from twotarget.output import files, report, results
from twotarget.output.bundle import Outputs
from twotarget.plan.allocation import next_batch
lazy from twotarget.output.figures import items, style


def allocate(
    path: Path | None,
    pulls: str,
    remaining: str | None,
    add: Sequence[str],
    without: Sequence[str],
    output: str | None,
    force: bool,
    no_plot: bool,
    **columns: str | None,
) -> None:
    paths = []
    if output not in (None, "-"):
        outputs = Outputs(output_path(output), not no_plot, samples=None)
        paths = [outputs.csv, *[outputs.figure] * outputs.with_figure]
    with files.claim(paths, filter(None, [path]), force):
        try:
            found = next_batch(path, pulls, remaining, add, without, columns, flag="--")
        except InputError as error:
            raise InputError(_with_flags(str(error))) from None
        click.echo(found.report.summary, err=True)
        if output == "-":
            click.echo(results.to_csv(found.table), nl=False)
            return
        if paths:
            save(outputs.csv, results.to_csv(found.table))
        if paths and outputs.with_figure:
            save(outputs.figure, style.render(items.draw(found.table), outputs.figure))
    click.echo(report.allocation(found.table))
    if paths:
        click.echo(f"\nWrote {', '.join(map(str, paths))}")


def _with_flags(message: str) -> str:
    """Advice on a file of counts names a catalogue's parameters, which here are flags."""
    message = re.sub(r"\b(successes|trials|rate|item)=", r"--\1", message)
    message = re.sub(r"\bset (item|trials):?", r"set --\1", message)
    return re.sub(
        r"bad_rows(: (?=skip))?", lambda found: "--bad-rows" + " " * bool(found[1]), message
    )
