"""A command's config file and flags."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from twotarget.config import document, syntax
from twotarget.config.document import Node
from twotarget.config.keys import SINGLE
from twotarget.config.settings import Config
from twotarget.errors import InputError
from twotarget.output import manifest
from twotarget.plan.bandit import BanditProblem
from twotarget.plan.cells import Plan
from twotarget.plan.problem import Problem

Flags = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Options:
    """The flags that are not config keys."""

    output: str | None
    samples: Path | None
    jobs: str | None
    scheduler: str | None
    plugin: Sequence[Path]
    fresh: bool
    force: bool
    no_plot: bool
    quiet: bool


def read_config(path: Path | None, flags: Flags, defaults: Mapping[str, str] = {}) -> Config:
    """Flags override the file, and the file overrides the command's defaults."""
    overrides = {key: _flag(key, texts) for key, texts in flags.items() if texts}
    config = Config.of(manifest.open_config(path) if path else Node({}, ""), overrides)
    missing = {key: config.node(key, text) for key, text in defaults.items()}
    return Config({**missing, **config.nodes}, config.source)


def input_paths(config: Path | None, plugins: Sequence[Path], problem: Problem) -> list[Path]:
    """Every file that a command reads, and so must not write."""
    return [*filter(None, [config]), *plugins, *(file.path for file in problem.files())]


def output_path(text: str) -> Path:
    if text.endswith(("/", os.sep)):
        raise InputError(f"names a file, not a folder; try {text}results.csv", "-o")
    return Path(text)


def _flag(key: str, texts: Sequence[str]) -> Node:
    nodes = [document.from_flag(f"--{key}", text) for text in texts]
    if len(nodes) == 1:
        return nodes[0]
    if key in SINGLE:
        raise InputError("given twice", f"--{key}")
    if key == "opponent":  # Each flag is one opponent, which may itself be a list.
        return nodes[0].with_value(nodes)
    return nodes[0].with_value([item for node in nodes for item in syntax.items(node)])


def refuse_idle_m(problem: Problem, flags: Flags) -> None:
    if flags.get("m") and isinstance(problem, BanditProblem) and not problem.takes_m:
        reason = "no policy here takes m without setting its own"
        raise InputError(f"would change nothing: {reason}", "--m")


def refuse_idle_flags(
    plan: Plan, flags: Flags, options: Options, offered: Mapping[Path, list[str]]
) -> None:
    """A flag that would change nothing is a mistake. `offered` has each plugin's policies."""
    refuse_idle_m(plan.problem, flags)
    idle: dict[str, str] = {}
    if all(cell.method == "exact" for cell in plan.cells):
        exact = "every cell is exact; add --method simulate to sample"
        idle |= dict.fromkeys(["replicates", "precision", "seed", "samples"], exact)
    if options.output == "-":
        idle |= dict.fromkeys(["plot", "x", "samples"], "-o - writes the CSV and nothing else")
    if options.no_plot:
        idle |= dict.fromkeys(["plot", "x"], "--no-plot draws no figure")
    for flag, reason in idle.items():
        if flags.get(flag) or (flag == "samples" and options.samples):
            raise InputError(f"would change nothing: {reason}", f"--{flag}")
    used = {str(cell.subject.columns["policy"]).partition("(")[0] for cell in plan.cells}
    for plugin, names in offered.items():
        if used.isdisjoint(names):
            cause = f"would change nothing: the config names none of {', '.join(names)}"
            raise InputError(cause, f"--plugin {plugin}")
