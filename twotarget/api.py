"""The two functions that Python programs call."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twotarget.bandit.agents import Agent
from twotarget.bandit.jobs import BanditJob
from twotarget.config import plugins as plugin_files
from twotarget.config.document import from_python
from twotarget.config.settings import Config
from twotarget.errors import InputError
from twotarget.plan.bandit import BanditProblem

if TYPE_CHECKING:
    import pandas as pd

AnyPath = str | PathLike[str]


def run(
    config: AnyPath | Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    plugin: AnyPath | Sequence[AnyPath] = (),
    cache: bool = False,
    quiet: bool = False,
    **overrides: Any,
) -> "pd.DataFrame":
    """Run an experiment, and give one row for each cell.

    `config` is a config file, a manifest or a dict, and any config key may be given as an override.
    Nothing is written, unless `cache` asks to keep finished work as the commands do.
    Bad input raises `InputError` before any work starts, and a later failure raises `RunError`.
    """
    from twotarget.output import manifest, results
    from twotarget.plan.cells import Plan
    from twotarget.running.session import session

    for path in [plugin] if isinstance(plugin, str | PathLike) else plugin:
        plugin_files.load(Path(path))
    if isinstance(config, str | PathLike):
        document = manifest.open_config(Path(config))
    else:
        document = from_python({} if config is None else config, "")
    given = {key: from_python(value, key) for key, value in overrides.items() if value is not None}
    plan = Plan.of(Config.of(document, given), quiet)
    with session(jobs, scheduler, cache, quiet, plan.notes) as runner:
        return results.table(plan.cells, runner.run(plan))


def agent(
    policy: str | Mapping[str, Any] = "two-target",
    horizon: float | None = None,
    reservoir: str | Mapping[str, Any] = "uniform",
    **parameters: Any,
) -> Agent:
    """A policy to use one decision at a time, through `select()` and `update(reward)`.

    It serves every schedule policy, and `two-target-anytime`, which needs no horizon.
    """
    stated = {**policy} if isinstance(policy, Mapping) else {"name": policy}
    keys = {"policy": stated | parameters, "reservoir": reservoir, "horizons": horizon}
    config = Config.of(from_python(keys, ""), {})
    problem = BanditProblem(config)
    entry = problem.policies[0].entry
    if horizon is None and "horizon" in entry.arguments:
        raise InputError(f"{entry.name} needs a horizon; two-target-anytime needs none")
    horizons = [1] if horizon is None else config.horizons()
    if len(problem) * len(horizons) > 1:
        raise InputError("an agent takes one value for each parameter, not a list")
    job = next(problem.subjects(horizons)).job
    if job.preparation_seconds:
        job = job.prepared(job.prepare())
    assert isinstance(job, BanditJob)
    return job.agent()
