"""The command line. Each command imports its work when it is called, to keep `--help` quick."""

import atexit
import io
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, get_args

import click

from twotarget.config.keys import KEYS, Plot
from twotarget.errors import InputError, RunError

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

INTERRUPTED = 130
"""The exit status after Ctrl-C, as shells give it."""

_interrupted = threading.Event()

PATH = click.Path(path_type=Path)

CONFIG = click.argument("config", type=PATH, required=False)
CSVS = click.argument("csv", type=PATH, nargs=-1, required=True)
QUANTITY = click.option("--y", type=click.Choice(get_args(Plot)), help="Default: as first drawn.")
FORCE = click.option("--force", is_flag=True, help="Replace a file that twotarget did not write.")
PLUGIN = click.option("--plugin", type=PATH, multiple=True, help="A Python file of your policies.")


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def key_flags(*keys: str) -> Decorator:
    """Flags that override config keys. They stay text, for the config reader."""
    return together(*(click.option(f"--{key}", multiple=True, help=KEYS[key]) for key in keys))


RUN_FLAGS = together(
    CONFIG,
    key_flags(*KEYS),
    click.option(
        "-o", "--output", metavar="FILE", help="The CSV to write, or - for standard output."
    ),
    click.option("--samples", type=PATH, help="Also write every simulated run's regret here."),
    click.option("--jobs", metavar="N", help="Processes to use. Default: all cores, on long work."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
    PLUGIN,
    click.option("--fresh", is_flag=True, help="Ignore the cache of finished work."),
    FORCE,
    click.option("--no-plot", is_flag=True, help="Draw no figure."),
    click.option("--quiet", is_flag=True, help="Print no table and no progress."),
)


class Commands(click.Group):
    """Turns each kind of failure into one message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            _fail(str(error), 2)
        except BrokenPipeError:
            raise
        except (RunError, OSError, MemoryError) as error:
            _fail(str(error) or "out of memory", 1)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            _interrupted.set()
            sys.exit(INTERRUPTED)


@atexit.register
def _leave_at_once() -> None:
    """Python can crash in tearing itself down while a thread is still inside compiled code.

    Exit functions run last to first, so those of the libraries that a command imports have run.
    """
    if _interrupted.is_set():
        os._exit(INTERRUPTED)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="twotarget")
def main() -> None:
    """Exact and simulated regret for infinite-armed Bernoulli bandits."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The same bytes as a file would get.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # No command opens a window, and matplotlib cannot be imported with a backend that it lacks.
    os.environ["MPLBACKEND"] = "agg"


@main.command()
@RUN_FLAGS
def run(config: Path | None, **options: Any) -> None:
    """Run a config, and write its CSV, figure and manifest."""
    from twotarget.commands.arguments import Options
    from twotarget.commands.run import run

    run(config, {key: options.pop(key) for key in KEYS}, Options(**options))


@main.command()
@RUN_FLAGS
def sweep(config: Path | None, **options: Any) -> None:
    """Run over m, and show the best m at each horizon."""
    from twotarget.commands.arguments import Options
    from twotarget.commands.run import sweep

    sweep(config, {key: options.pop(key) for key in KEYS}, Options(**options))


@main.command()
@CSVS
@click.option(
    "--x",
    metavar="NAME",
    help="horizon, policy, reservoir or any parameter. Default: as first drawn.",
)
@QUANTITY
@click.option("-o", "--output", type=PATH, help="A .png, .pdf or .svg file.")
@FORCE
def plot(csv: tuple[Path, ...], **options: Any) -> None:
    """Redraw a figure from saved results."""
    from twotarget.commands.plot import plot

    plot(csv, **options)


@main.command()
@CSVS
@QUANTITY
@click.option(
    "--against",
    metavar="POLICY",
    help="Give each policy's difference from this name, call or label.",
)
@click.option("-o", "--output", type=PATH, help="A .md or .tex file. Default: print Markdown.")
@FORCE
def table(csv: tuple[Path, ...], **options: Any) -> None:
    """Tabulate saved results, with the best policies in bold."""
    from twotarget.commands.table import table

    table(csv, **options)


@main.command()
@CONFIG
@key_flags("reservoir", "policy", "horizons", "m")
@click.option("-o", "--output", metavar="FILE", help="Write CSV here, or - for standard output.")
@PLUGIN
@FORCE
def targets(
    config: Path | None, plugin: tuple[Path, ...], output: str | None, force: bool, **flags: Any
) -> None:
    """Print a policy's schedule, for use in another system."""
    from twotarget.commands.targets import targets

    targets(config, flags, plugin, output, force)


@main.command()
@click.argument("counts", type=PATH, required=False)
@click.option("--pulls", metavar="N", required=True, help="The size of the next batch.")
@click.option("--remaining", metavar="N", help="Pulls left, with this batch. Default: unknown.")
@click.option("--add", metavar="NAME", multiple=True, help="A new item that the file lacks.")
@click.option("--without", metavar="NAME", multiple=True, help="An item that gets no pulls.")
@click.option("--item", metavar="COLUMN", help="The names. Rows with the same one are summed.")
@click.option("--successes", metavar="COLUMN", help="Default: successes.")
@click.option("--trials", metavar="COLUMN", help="Or one number for every row. Default: trials.")
@click.option("--rate", metavar="COLUMN", help="Rates, in place of successes.")
@click.option("--bad-rows", "--bad_rows", metavar="skip", help="Leave out unreadable rows.")
@click.option("-o", "--output", metavar="FILE", help="Write CSV here, or - for standard output.")
@FORCE
@click.option("--no-plot", is_flag=True, help="Draw no figure.")
def allocate(counts: Path | None, **options: Any) -> None:
    """Share the next batch among items, from their counts so far."""
    from twotarget.commands.allocate import allocate

    allocate(counts, **options)


@main.command()
@CONFIG
@key_flags("game")
@click.option("-o", "--output", type=PATH, help="Draw the cells to a .png, .pdf or .svg file.")
@FORCE
def classify(config: Path | None, output: Path | None, force: bool, **flags: Any) -> None:
    """Say whether a game is trivial, easy, hard or hopeless."""
    from twotarget.commands.classify import classify

    classify(config, flags, output, force)


@main.command("list")
@PLUGIN
def list_names(plugin: tuple[Path, ...]) -> None:
    """List the reservoirs, policies and games."""
    from twotarget.commands import listing
    from twotarget.config import plugins

    for path in plugin:
        plugins.load(path)
    click.echo(listing.listing())


@main.command()
@click.argument("folder", metavar="[DIR]", type=PATH, default="configs")
def init(folder: Path) -> None:
    """Copy the shipped configs into DIR (default: configs)."""
    from twotarget.commands.init import init

    init(folder)
