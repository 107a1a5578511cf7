"""Do a plan's work. The runner knows no policy and no game, only jobs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from twotarget.arrays import Floats
from twotarget.config.settings import DEFAULT_REPLICATES, Settings
from twotarget.errors import RunError
from twotarget.job import Job
from twotarget.plan import list_ends
from twotarget.plan.cells import Cell, Plan
from twotarget.plan.problem import Subject
from twotarget.progress import Progress, unwatched
from twotarget.race import Race
from twotarget.running.cache import Cache
from twotarget.running.tally import Tally
from twotarget.running.tasks import Task, blocks, largest_block
from twotarget.running.workers import Workers

Receiver = Callable[[Task, int, Floats], None]
"""Takes a task's result for one of its horizons."""

RACE_SHARE = 20
"""A race opens with the replicates over this, for each setting."""


@dataclass
class Runner:
    workers: Workers
    cache: Cache | None = None
    progress: Progress = unwatched
    notes: list[str] = field(default_factory=list)
    """What the user should know once the work is done."""

    def run(self, plan: Plan, keep_samples: bool = False) -> list[Tally]:
        """A finished tally for each cell."""
        everyone = [subject for cell in plan.cells for subject in cell.subject.field]
        ready = iter(self.prepare(everyone))
        fields = [[next(ready) for _ in cell.subject.field] for cell in plan.cells]
        cells = self._winners(plan.cells, fields, plan.settings)
        self.notes += list_ends.notes(zip((cell.subject for cell in cells), fields, strict=True))

        tallies: dict[tuple[str, str, int], Tally] = {}
        identities = [(cell.subject.key, cell.method, cell.subject.horizon) for cell in cells]
        for identity, cell in zip(identities, cells, strict=True):
            if identity not in tallies:
                tallies[identity] = Tally(cell.subject, cell.method, plan.settings, keep_samples)

        def receive(task: Task, horizon: int, result: Floats) -> None:
            tallies[task.subject.key, task.step, horizon].add(task.runs, result)

        # One pass does it, unless a cell finds that it needs more runs to reach its precision.
        while unfinished := [tally for tally in tallies.values() if not tally.statistics]:
            needs = (
                Task(t.subject, t.method, (), plan.settings.seed, t.wanted) for t in unfinished
            )
            self._do(needs, receive)
        if short := [tally.shortfall for tally in tallies.values() if tally.shortfall]:
            self.notes.append(short[0] + f" (and {len(short) - 1} more like it)" * (len(short) > 1))
        return [tallies[i].of(cell.subject) for i, cell in zip(identities, cells, strict=True)]

    def prepare(self, subjects: list[Subject]) -> list[Subject]:
        """The same subjects, with any search that their jobs need done."""
        longest = {s.key: s for s in sorted(subjects, key=lambda subject: subject.horizon)}
        sharing = defaultdict(list)
        for subject in longest.values():
            if step := subject.job.preparation(subject.horizon):
                sharing[step.key].append((subject, step))
        groups = {max(g, key=lambda pair: pair[0].horizon)[0].key: g for g in sharing.values()}
        tasks = [Task(longest[key], "prepare", (longest[key].horizon,)) for key in groups]
        jobs: dict[str, Job] = {}

        def receive(task: Task, horizon: int, found: Floats) -> None:
            jobs.update({s.key: step.finish(found) for s, step in groups[task.subject.key]})

        self._gather(tasks, sum(task.seconds for task in tasks), receive)
        return [replace(s, job=jobs[s.key]) if s.key in jobs else s for s in subjects]

    def _winners(
        self, cells: list[Cell], fields: list[list[Subject]], settings: Settings
    ) -> list[Cell]:
        """Each cell with its best subject. The races use runs that no row is measured on."""
        for cell, subjects in zip(cells, fields, strict=True):
            for subject in subjects:  # Only now is it known what a search has found.
                if subject.job is not cell.subject.job and (
                    obstacle := subject.job.obstacle(cell.method, subject.horizon)
                ):
                    raise RunError(f"{subject}: {obstacle}")
        replicates = DEFAULT_REPLICATES if settings.precision else settings.replicates
        races = [Race(len(subjects), max(replicates // RACE_SHARE, 2)) for subjects in fields]
        results: dict[tuple[str, str, int], dict[int, Floats]] = defaultdict(dict)

        def receive(task: Task, horizon: int, result: Floats) -> None:
            results[task.subject.key, task.step, horizon][task.runs.start] = result

        def mean(subject: Subject, cell: Cell) -> float:
            parts = results[subject.key, cell.method, subject.horizon]
            if cell.method == "exact":
                return float(parts[0][0])
            runs = np.hstack([parts[start] for start in sorted(parts)])
            return subject.job.estimate(subject.horizon, runs).regret

        while going := [x for x in zip(cells, fields, races, strict=True) if not x[2].over]:
            results.clear()
            self._do(
                (
                    Task(subjects[i], cell.method, (), settings.seed, race.runs, racing=True)
                    for cell, subjects, race in going
                    for i in race.left
                ),
                receive,
            )
            for cell, subjects, race in going:
                means = np.array([mean(subjects[i], cell) for i in race.left])
                race.record(means, certain=cell.method == "exact")
        return [
            Cell(s[race.winner], c.method) for c, s, race in zip(cells, fields, races, strict=True)
        ]

    def _do(self, needs: Iterable[Task], receive: Receiver) -> None:
        """Join the needs that one job can meet together, and cut their runs into blocks."""
        groups: dict[object, tuple[Task, dict[int, None]]] = {}
        for need in needs:
            largest = largest_block(need.subject) if need.step == "simulate" else 0
            alike = need.subject.key, need.step, need.runs, largest
            groups.setdefault(alike, (need, {}))[1][need.subject.horizon] = None
        wholes = [replace(need, horizons=tuple(horizons)) for need, horizons in groups.values()]
        tasks = (task for whole in wholes for task in _in_blocks(whole))
        self._gather(tasks, sum(whole.seconds for whole in wholes), receive)

    def _gather(self, tasks: Iterable[Task], seconds: float, receive: Receiver) -> None:
        """Hand over each task's result for each of its horizons, from the cache where it can be."""

        def recalled(task: Task, horizon: int) -> bool:
            name = task.name(horizon)
            if (found := self.cache.get(name) if self.cache and name else None) is not None:
                receive(task, horizon, found)
            return found is not None

        def not_cached() -> Iterator[Task]:
            for task in tasks:
                if missing := tuple(n for n in task.horizons if not recalled(task, n)):
                    yield replace(task, horizons=missing)
                else:
                    self.progress(-task.seconds, 0)

        self.progress(seconds, 0)
        for task, results in self.workers.run(not_cached(), seconds):
            for horizon, result in zip(task.horizons, results, strict=True):
                if self.cache and (name := task.name(horizon)):
                    self.cache.put(name, result)
                receive(task, horizon, result)
            self.progress(0, task.seconds)


def _in_blocks(whole: Task) -> Iterator[Task]:
    if whole.step == "exact":
        yield replace(whole, seed=0, runs=range(0), racing=False)
        return
    for runs in blocks(largest_block(whole.subject), whole.runs.start, whole.runs.stop):
        yield replace(whole, runs=runs)
