"""`twotarget run` and `twotarget sweep`."""

from functools import partial
from pathlib import Path

import click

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
from twotarget.errors import InputError
from twotarget.output import files, manifest
from twotarget.output.bundle import Outputs
from twotarget.plan.cells import Plan
from twotarget.running.session import session


def run(path: Path | None, flags: Flags, options: Options) -> None:
    plan = _plan(read_config(path, flags), flags, options)
    axes = {"x": "horizon", "y": plan.settings.plot}
    _execute(plan, path, options, path.stem if path else "run", axes)


def sweep(path: Path | None, flags: Flags, options: Options) -> None:
    defaults = {"m": "2..20"} | ({} if path else {"horizons": "1e2,1e3,1e4,1e5,1e6,1e7,1e8"})
    config = read_config(path, flags, defaults)
    if "game" in config.nodes:
        raise InputError("a sweep is over m, which no policy for games takes; use twotarget run")
    plan = _plan(config, flags, options)
    if not any(cell.subject.columns["m"] for cell in plan.cells):
        raise config.nodes["m"].refuse("there is nothing to sweep, since no policy here takes m")
    # Scaling puts every horizon's curve at about the same height.
    scalable = all(cell.subject.job.columns(1, 0).get("lower_bound") for cell in plan.cells)
    y = "scaled_regret" if scalable and "plot" not in config.nodes else plan.settings.plot
    _execute(plan, path, options, f"{path.stem}-sweep" if path else "sweep", {"x": "m", "y": y})


def _plan(config: Config, flags: Flags, options: Options) -> Plan:
    offered = {plugin: plugins.load(plugin) for plugin in options.plugin}
    plan = Plan.of(config, options.quiet)
    refuse_idle_flags(plan, flags, options, offered)
    return plan


def _execute(
    plan: Plan, path: Path | None, options: Options, name: str, axes: dict[str, str]
) -> None:
    from twotarget.output import report, results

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
        record = manifest.begin(plan, options.plugin, csv.parent) | {"figure": axes}
        with start(cache=not options.fresh) as runner:
            tallies = runner.run(plan, keep_samples=bool(options.samples))
        table = results.table(plan.cells, tallies)
        record["findings"] = manifest.findings(plan.cells, tallies)
        moved = outputs.publish(record, results.to_csv(table), results.samples_csv(table, tallies))
        report_moved(moved)
        if outputs.with_figure:
            from twotarget.output.figures import curves, style

            figure = style.render(partial(curves.draw, table, **axes), outputs.figure)
            save(outputs.figure, figure)
    if not options.quiet:
        click.echo(report.best_m(table) if axes["x"] == "m" else report.summary(table))
        click.echo(f"\nWrote {', '.join(map(str, outputs.paths()))}")
