"""`twotarget plot`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from twotarget.commands.saving import save
from twotarget.errors import InputError
from twotarget.output import files, manifest, results
from twotarget.output.bundle import sibling
from twotarget.output.figures import curves, style


def plot(
    paths: Sequence[Path], x: str | None, y: str | None, output: Path | None, force: bool
) -> None:
    table = results.read_all(paths)
    record = manifest.read(sibling(paths[0], ".json"))
    saved = record["figure"] if record else {}
    draw = partial(
        curves.draw, table, x or saved.get("x", "horizon"), y or saved.get("y", "regret")
    )
    if output is None and len(paths) > 1:
        raise InputError("needed to name a figure that is drawn from several files", "-o")
    output = output or sibling(paths[0], ".png")
    with files.claim([output], paths, force):
        save(output, style.render(draw, output))
    click.echo(f"Wrote {output}")
