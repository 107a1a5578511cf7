"""`twotarget plot`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import pandas as pd

from twotarget.errors import InputError
from twotarget.output import files, manifest, results
from twotarget.output.bundle import sibling
from twotarget.output.figures import curves, style


def plot(
    paths: Sequence[Path], x: str | None, y: str | None, output: Path | None, force: bool
) -> None:
    tables = [results.read_csv(path) for path in paths]
    if len({tuple(results.problem_columns(table)) for table in tables}) > 1:
        raise InputError("results for games and for reservoirs cannot share a figure")
    table = pd.concat(tables).drop_duplicates().reset_index(drop=True)
    record = manifest.read(sibling(paths[0], ".json"))
    saved = record["figure"] if record else {}
    draw = partial(
        curves.draw, table, x or saved.get("x", "horizon"), y or saved.get("y", "regret")
    )
    if output is None and len(paths) > 1:
        raise InputError("needed to name a figure that is drawn from several files", "-o")
    output = output or sibling(paths[0], ".png")
    with files.claim([output], paths, force):
        files.write(output, style.render(draw, output))
    click.echo(f"Wrote {output}")
