"""Writing a command's file, and saying what had to make way for it."""

from collections.abc import Sequence
from pathlib import Path

import click

from twotarget.output import files


def save(path: Path, content: str | bytes) -> None:
    """Write a file that has been claimed."""
    report_moved(files.write(path, content))


def report_moved(moved: Sequence[Path]) -> None:
    if moved:
        click.echo(f"Moved earlier results to {', '.join(map(str, moved))}", err=True)
