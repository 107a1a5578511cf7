"""`twotarget table`."""

from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.commands.saving import save
from twotarget.output import files, markup, merging
from twotarget.output.comparison import compare


def table(
    paths: Sequence[Path], y: str | None, against: str | None, output: Path | None, force: bool
) -> None:
    rows, saved = merging.read_all(paths)
    comparison = compare(rows, y or saved.get("y", "regret"), against)
    if output is None or str(output) == "-":
        click.echo(markup.markdown(comparison), nl=False)
        return
    text = markup.render(comparison, output)
    with files.claim([output], paths, force):
        save(output, text)
    for need in markup.latex_needs(comparison) if output.suffix.lower() == ".tex" else []:
        click.echo(need, err=True)
    click.echo(f"Wrote {output}")
