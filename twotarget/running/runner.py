"""Do a plan's work. The runner knows no policy and no game, only jobs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from twotarget.arrays import Floats
from twotarget.job import Job
from twotarget.plan.cells import Plan
from twotarget.plan.problem import Subject
from twotarget.progress import Progress, unwatched
from twotarget.running.cache import Cache
from twotarget.running.tally import Tally
from twotarget.running.tasks import Task, blocks
from twotarget.running.workers import Workers


@dataclass
class Runner:
    workers: Workers
    cache: Cache | None = None
    progress: Progress = unwatched

    def run(self, plan: Plan, keep_samples: bool = False) -> list[Tally]:
        """A finished tally for each cell."""
        subjects = self.prepare([cell.subject for cell in plan.cells])
        tallies: dict[tuple[str, str, int], Tally] = {}
        for cell, subject in zip(plan.cells, subjects, strict=True):
            identity = (subject.key, cell.method, subject.horizon)
            if identity not in tallies:
                tallies[identity] = Tally(subject, cell.method, plan.settings, keep_samples)

        def receive(task: Task, horizon: int, result: Floats) -> None:
            tallies[task.subject.key, task.step, horizon].add(task.runs, result)

        # One pass does it, unless a cell finds that it needs more runs to reach its precision.
        while unfinished := [tally for tally in tallies.values() if not tally.statistics]:
            wholes = _wholes(unfinished, plan.settings.seed)
            tasks = (task for whole, largest in wholes for task in _in_blocks(whole, largest))
            seconds = sum(whole.seconds for whole, _ in wholes)
            self._gather(tasks, seconds, receive)
        return [tallies[c.subject.key, c.method, c.subject.horizon] for c in plan.cells]

    def prepare(self, subjects: list[Subject]) -> list[Subject]:
        """The same subjects, with any search that their jobs need done."""
        tasks = {
            subject.key: Task(subject, "prepare", (subject.horizon,))
            for subject in subjects
            if subject.job.preparation_seconds
        }
        jobs: dict[str, Job] = {}

        def receive(task: Task, horizon: int, found: Floats) -> None:
            jobs[task.subject.key] = task.subject.job.prepared(found)

        self._gather(tasks.values(), sum(task.seconds for task in tasks.values()), receive)
        return [replace(s, job=jobs[s.key]) if s.key in jobs else s for s in subjects]

    def _gather(
        self, tasks: Iterable[Task], seconds: float, receive: Callable[[Task, int, Floats], None]
    ) -> None:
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


def _wholes(tallies: list[Tally], seed: int) -> list[tuple[Task, int]]:
    """All that each job has to do as if it were one task, with the largest block to cut it into."""
    groups = defaultdict(list)
    for tally in tallies:
        groups[tally.subject.key, tally.method, tally.largest_block, tally.wanted].append(tally)
    wholes = []
    for (_, method, largest, runs), group in groups.items():
        whole = Task(group[0].subject, method, tuple(tally.subject.horizon for tally in group))
        wholes.append((replace(whole, seed=seed, runs=runs) if largest else whole, largest))
    return wholes


def _in_blocks(whole: Task, largest: int) -> Iterator[Task]:
    if whole.step == "exact":
        yield whole
    for runs in blocks(largest, whole.runs.start, whole.runs.stop):
        yield replace(whole, runs=runs)
