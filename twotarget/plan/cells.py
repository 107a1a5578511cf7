"""A config's cells, each with the method that serves it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from twotarget.config.settings import Config, Settings
from twotarget.config.values import MAX_CELLS
from twotarget.errors import InputError
from twotarget.job import Method
from twotarget.plan.bandit import BanditProblem
from twotarget.plan.problem import Problem, Subject
from twotarget.progress import progress_bar
lazy from twotarget.plan.game import GameProblem

_METHODS: dict[str, tuple[Method, ...]] = {
    "auto": ("exact", "simulate"),
    "exact": ("exact",),
    "simulate": ("simulate",),
}


@dataclass(frozen=True)
class Cell:
    """One row of the results."""

    subject: Subject
    method: Method


@dataclass(frozen=True)
class Plan:
    problem: Problem
    settings: Settings
    cells: list[Cell]
    notes: list[str]
    """What was read from any data, and what a list of methods had to skip."""

    @classmethod
    def of(cls, config: Config, quiet: bool) -> Plan:
        problem, settings = _problem(config), Settings.of(config)
        if (count := len(problem) * len(settings.horizons) * len(settings.methods)) > MAX_CELLS:
            raise InputError(f"{count:,} cells are over the limit of {MAX_CELLS:,}", config.source)
        cells: dict[object, Cell] = {}
        skipped: dict[object, list[str]] = {}
        with progress_bar("Checking", quiet) as progress:
            progress(count, 0)
            for subject in _with_rivals(problem.subjects(settings.horizons)):
                for method in _methods(subject, settings, skipped):
                    row = (*subject.columns.values(), subject.horizon, method)
                    cells.setdefault(row, Cell(subject, method))
                progress(0, len(settings.methods) * len(subject.field))
        notes = [
            first + f" (and {len(rest)} more like it)" * bool(rest)
            for first, *rest in skipped.values()
        ]
        if not cells:
            raise config.node("method", "").refuse(f"no cell is left: {notes[0]}")
        _check_plot(config, settings, list(cells.values()))
        return cls(problem, settings, list(cells.values()), problem.notes() + notes)

    def record(self) -> dict[str, object]:
        """The resolved config."""
        return self.problem.record() | self.settings.record()


def _problem(config: Config) -> Problem:
    if "game" not in config.nodes:
        return BanditProblem(config)
    return GameProblem(config)


def _with_rivals(subjects: Iterable[Subject]) -> Iterator[Subject]:
    """The settings of a `best` entry come one after another, and make one subject a horizon."""

    def contest(subject: Subject) -> object:
        own = ("policy", "m", "limit", "told")
        shared = [x for name, x in subject.columns.items() if name not in own]
        return subject.columns.get("best_of") and shared

    for is_contest, group in groupby(subjects, contest):
        if not is_contest:
            yield from group
            continue
        fields = defaultdict(list)
        for subject in group:
            fields[subject.horizon].append(subject)
        yield from (replace(first, rivals=tuple(rest)) for first, *rest in fields.values())


def _methods(
    subject: Subject, settings: Settings, skipped: dict[object, list[str]]
) -> Iterator[Method]:
    """The methods that serve the subject. A list skips what it lacks, unless it lacks both."""
    obstacles: dict[Method, str] = {}
    served = False
    for name in settings.methods:
        for method in _METHODS[name]:
            found = (one.job.obstacle(method, one.horizon) for one in subject.field)
            if obstacle := next(filter(None, found), None):
                obstacles[method] = obstacle
            else:
                served = True
                yield method
                break
    if not served and (not settings.may_skip or len(obstacles) > 1):
        raise InputError(f"{subject}: {'; '.join(obstacles.values())}", subject.where)
    for method, obstacle in obstacles.items():
        if method in settings.methods:
            note = f"skipped {method} for {subject}: {obstacle}"
            skipped.setdefault((method, subject.columns["policy"]), []).append(note)


def _check_plot(config: Config, settings: Settings, cells: list[Cell]) -> None:
    if settings.plot == "excess" and any(c.subject.columns["policy"] == "bound" for c in cells):
        return
    needed = "lower_bound" if settings.plot == "excess" else settings.plot
    filled = (
        [*c.subject.job.measures, *c.subject.job.columns(c.subject.horizon, 0)] for c in cells
    )
    if not any(needed in columns for columns in filled):
        raise config.node("plot", "").refuse(
            f"no row would have a {needed}, so plot regret instead"
        )
