"""Handing tasks out in batches. `local` and `cluster` say where they run."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait

from twotarget.arrays import Floats
from twotarget.errors import RunError, describe
from twotarget.running.tasks import Task

BATCH_SECONDS = 0.05
WORKER_DIED = "a worker process died, perhaps for lack of memory; run again to finish the job"

Batch = list[Task]
Running = Future[list[list[Floats]]]


class Workers:
    """Runs tasks in any order. Subclasses say where."""

    def run(self, tasks: Iterable[Task], seconds: float) -> Iterator[tuple[Task, list[Floats]]]:
        """Each task with its result. `seconds` is a guess at their total cost."""
        running: dict[Running, Batch] = {}
        batches = _batches(tasks)
        batch = next(batches, None)
        while batch or running:
            while batch and (future := self._start(batch, seconds)):
                running[future], batch = batch, next(batches, None)
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield from zip(running.pop(future), _result(future), strict=True)

    def count(self) -> int:
        """About how many tasks can run at once."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What the user should know before the work starts."""
        return []

    def close(self) -> None:
        """Stop at once, and leave nothing running."""

    def _start(self, batch: Batch, seconds: float) -> Running | None:
        """Start the batch, or give None if there is no room for it yet."""
        raise NotImplementedError


def _batches(tasks: Iterable[Task]) -> Iterator[Batch]:
    batch, seconds = [], 0.0
    for task in tasks:
        batch.append(task)
        if (seconds := seconds + task.seconds) >= BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def _result(future: Running) -> list[list[Floats]]:
    try:
        return future.result()
    except RunError:
        raise
    except BrokenExecutor as error:
        raise RunError(WORKER_DIED) from error
    except CancelledError as error:
        raise RunError("the scheduler went away; run again to finish the job") from error
    except Exception as error:
        raise RunError(f"a worker could not do its task: {describe(error)}") from error


def perform(batch: Batch) -> list[list[Floats]]:
    return [task.perform() for task in batch]
