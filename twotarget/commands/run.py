"""`twotarget run` and `twotarget sweep`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import pandas as pd

from twotarget.commands.arguments import (
    Flags,
    Options,
    input_paths,
    output_path,
    read_config,
    refuse_idle_flags,
)
from twotarget.commands.saving import report_moved, save
from twotarget.config import plugins
from twotarget.config.settings import Config
from twotarget.errors import InputError, located
from twotarget.output import files, manifest, parameters, quantities, report, results
from twotarget.output.bundle import Outputs
from twotarget.plan.cells import Plan
from twotarget.running.session import session
lazy from twotarget.output.figures import curves, style


def run(path: Path | None, flags: Flags, options: Options) -> None:
    config = read_config(path, flags)
    plan = _plan(config, flags, options)
    x, y = _x(config, plan), _y(config, plan)
    _execute(plan, path, options, path.stem if path else "run", x, y, report.summary)


def sweep(path: Path | None, flags: Flags, options: Options) -> None:
    defaults = {"m": "2..20"} | ({} if path else {"horizons": "1e2,1e3,1e4,1e5,1e6,1e7,1e8"})
    config = read_config(path, flags, defaults)
    if "game" in config.nodes:
        raise InputError("a sweep is over m, which no policy for games takes; use twotarget run")
    plan = _plan(config, flags, options)
    subjects = [cell.subject for cell in plan.cells]
    if not any(s.columns.get("m") and not s.columns.get("best_of") for s in subjects):
        raise config.nodes["m"].refuse("there is nothing to sweep, since no policy here takes m")
    # Scaling puts every horizon's curve at about the same height.
    scalable = all("scaled_regret" in s.job.columns(s.horizon, 0) for s in subjects)
    x = _x(config, plan) if plan.settings.x else "m"
    y = _y(config, plan) or ("scaled_regret" if scalable else None)
    _execute(plan, path, options, f"{path.stem}-sweep" if path else "sweep", x, y, report.best_m)


def _plan(config: Config, flags: Flags, options: Options) -> Plan:
    offered = {plugin: plugins.load(plugin) for plugin in options.plugin}
    plan = Plan.of(config, options.quiet)
    refuse_idle_flags(plan, flags, options, offered)
    return plan


def _x(config: Config, plan: Plan) -> str:
    """The figure's x axis, settled before any work so that a wrong one costs none."""
    with located(config.node("x", "").where):
        return str(
            parameters.choose(parameters.stated(results.planned(plan.cells)), plan.settings.x)
        )


def _y(config: Config, plan: Plan) -> str | None:
    """The figure's y axis, or None if the results are to decide it."""
    return plan.settings.plot if "plot" in config.nodes else None


def _execute(
    plan: Plan,
    path: Path | None,
    options: Options,
    name: str,
    x: str,
    y: str | None,
    summarise: Callable[[pd.DataFrame], str],
) -> None:
    start = partial(session, options.jobs, options.scheduler, quiet=options.quiet, notes=plan.notes)
    if options.output == "-":
        with start(cache=False) as runner:
            table = results.table(plan.cells, runner.run(plan))
        click.echo(results.to_csv(table), nl=False)
        return

    csv = Path("results", f"{name}.csv") if options.output is None else output_path(options.output)
    outputs = Outputs(csv, not options.no_plot, options.samples)
    inputs = input_paths(path, options.plugin, plan.problem)
    with files.claim(outputs.paths(), inputs, options.force):
        record = manifest.begin(plan, options.plugin, csv.parent)
        with start(cache=not options.fresh) as runner:
            tallies = runner.run(plan, keep_samples=bool(options.samples))
        table = results.table(plan.cells, tallies)
        if y is None:  # The manifest's config states it, so that it draws the same figure again.
            y = record["config"]["plot"] = quantities.default(table)
        record["figure"] = {"x": x, "y": y}
        record["findings"] = manifest.findings(plan.cells, tallies)
        moved = outputs.publish(record, results.to_csv(table), results.samples_csv(table, tallies))
        report_moved(moved)
        if outputs.with_figure:
            save(outputs.figure, style.render(curves.plot(table, x, y), outputs.figure))
    if not options.quiet:
        click.echo(summarise(table))
        click.echo(f"\nWrote {', '.join(map(str, outputs.paths()))}")
