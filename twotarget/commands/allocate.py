"""`twotarget allocate`."""

from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.commands.arguments import output_path
from twotarget.commands.saving import save
from twotarget.errors import as_flag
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
        found = next_batch(path, pulls, remaining, add, without, columns, as_flag)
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
