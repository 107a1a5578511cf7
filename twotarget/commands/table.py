"""`twotarget table`."""

from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.commands.saving import save
from twotarget.output import files, manifest, markup, merging
from twotarget.output.bundle import sibling
from twotarget.output.comparison import compare


def table(
    paths: Sequence[Path], y: str | None, against: str | None, output: Path | None, force: bool
) -> None:
    rows = merging.read_all(paths)
    saved = manifest.saved_axes(sibling(paths[0], ".json"))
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
