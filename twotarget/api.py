"""The functions that Python programs call."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

lazy import pandas as pd

from twotarget import pickles  # noqa: F401 (It says how an agent is pickled.)
from twotarget.bandit.agent import Agent
from twotarget.config import plugins
from twotarget.config.document import from_python
from twotarget.config.settings import Config
from twotarget.errors import InputError, as_argument
from twotarget.plan.agents import new_agent, saved_agent
lazy from twotarget.output import manifest, results
lazy from twotarget.plan.allocation import next_batch
lazy from twotarget.plan.cells import Plan
lazy from twotarget.running.session import session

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
) -> pd.DataFrame:
    """Run an experiment, and give one row for each cell.

    `config` is a config file, a manifest or a dict, and any config key may be given as an override.
    Nothing is written, unless `cache` asks to keep finished work as the commands do.
    Bad input raises `InputError` before any work starts, and a later failure raises `RunError`.
    """
    _load(plugin)
    if isinstance(config, str | PathLike):
        document = manifest.open_config(Path(config))
    else:
        document = from_python({} if config is None else config, "")
    given = {key: from_python(value, key) for key, value in overrides.items() if value is not None}
    plan = Plan.of(Config.of(document, given), quiet)
    with session(jobs, scheduler, cache, quiet, plan.notes) as runner:
        return results.table(plan.cells, runner.run(plan))


def agent(
    policy: Any = None,
    horizon: float | None = None,
    reservoir: Any = None,
    *,
    supply: int | str | None = None,
    batch: int | None = None,
    seed: int | None = None,
    plugin: AnyPath | Sequence[AnyPath] = (),
    state: Mapping[str, Any] | None = None,
    **parameters: Any,
) -> Agent:
    """A policy to use one decision at a time, through `select()` and `update(reward)`.

    The policy, by default `two-target`, is told a horizon and a reservoir, by default `uniform`.
    Without a `seed`, a random rule gets a fresh one. `state` alone restores a saved agent.
    """
    _load(plugin)
    keys = {"reservoir": reservoir, "horizons": horizon, "supply": supply, "batch": batch}
    if state is not None:
        if parameters or any(x is not None for x in (policy, seed, *keys.values())):
            raise InputError("a saved agent keeps its own settings; give no others", "state")
        return saved_agent(state)
    named = {"name": "two-target" if policy is None else policy}
    stated = {**policy} if isinstance(policy, Mapping) else named
    return new_agent({"policy": stated | parameters, **keys}, seed)


def allocate(
    counts: AnyPath | pd.DataFrame | None,
    pulls: float,
    remaining: float | None = None,
    add: Iterable[object] = (),
    without: Iterable[object] = (),
    **columns: Any,
) -> pd.DataFrame:
    """Share the next batch of `pulls` among items, from their counts so far.

    `remaining` are the pulls left in the campaign, with this batch, if that is known. `add` names
    new items, and `without` those that get no pulls. `columns` are a catalogue's `item`,
    `successes`, `trials`, `rate` and `bad_rows`. The result has a row for each item, leaders first.
    """
    found = next_batch(counts, pulls, remaining, add, without, columns, as_argument)
    if not found.report.complete:
        print(found.report.summary, file=sys.stderr)
    return found.table


def _load(plugin: AnyPath | Sequence[AnyPath]) -> None:
    for path in [plugin] if isinstance(plugin, str | PathLike) else plugin:
        plugins.load(Path(path))
