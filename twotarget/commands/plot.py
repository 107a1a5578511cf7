"""`twotarget plot`."""

from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.commands.saving import save
from twotarget.errors import InputError
from twotarget.output import files, merging
from twotarget.output.bundle import sibling
from twotarget.output.figures import curves, style


def plot(
    paths: Sequence[Path], x: str | None, y: str | None, output: Path | None, force: bool
) -> None:
    table, saved = merging.read_all(paths)
    if output is None and len(paths) > 1:
        raise InputError("needed to name a figure that is drawn from several files", "-o")
    output = output or sibling(paths[0], ".png")
    with files.claim([output], paths, force):
        figure = curves.plot(table, x or saved.get("x"), y or saved.get("y"))
        save(output, style.render(figure, output))
    click.echo(f"Wrote {output}")
