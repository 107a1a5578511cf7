"""Where tasks run: in this process, in others beside it, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from importlib import import_module
from typing import Any

from twotarget.arrays import Floats
from twotarget.errors import InputError, RunError, describe
from twotarget.experiment.tasks import Task
from twotarget.experiment.versions import source_digest, versions

BATCH_SECONDS = 0.05
WORTH_PROCESSES = 2.0
"""Seconds of work that repay starting more processes."""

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

    def notes(self) -> list[str]:
        """What the user should know before the work starts."""
        return []

    def close(self) -> None:
        """Stop at once, and leave nothing running."""

    def _start(self, batch: Batch, seconds: float) -> Running | None:
        """Start the batch, or give None if there is no room for it yet."""
        raise NotImplementedError


class Local(Workers):
    """This process works from the first moment, and others join it once they are ready.

    So a short run never waits for a process to start. The work here is done on a thread, which
    leaves the main one free to hand out tasks and to answer Ctrl-C.
    """

    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._began = jobs, time.monotonic()
        self._here: Running | None = None
        self._pool: Any = None
        self._ready: list[Future[None]] = []
        self._away: list[Running] = []

    def _start(self, batch: Batch, seconds: float) -> Running | None:
        if self._here is None or self._here.done():
            self._here = _on_thread(batch)
            return self._here
        expected = max(seconds, 2 * (time.monotonic() - self._began))
        if self._pool is None and self._jobs != 1 and expected > WORTH_PROCESSES:
            self._start_processes()
        self._away = [future for future in self._away if not future.done()]
        # A queue hides the hand-over between short batches, but would strand a long one.
        depth = 2 if sum(task.seconds for task in batch) < 1 else 1
        if len(self._away) >= depth * sum(future.done() for future in self._ready):
            return None
        try:
            self._away.append(self._pool.submit(_perform, batch))
        except BrokenExecutor as error:
            raise RunError(_WORKER_DIED) from error
        return self._away[-1]

    def _start_processes(self) -> None:
        import loky

        self._jobs = self._jobs or loky.cpu_count()
        if self._jobs > 1:
            self._pool = loky.ProcessPoolExecutor(
                self._jobs - 1, initializer=_follow, initargs=(os.getpid(),)
            )
            slow = [name for name in ("numba", "scipy.stats") if name in sys.modules]
            self._ready = [self._pool.submit(_warm_up, slow) for _ in range(self._jobs - 1)]

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


class Cluster(Workers):
    """A Dask scheduler's workers. Jobs carry their data and plugins, so no disk is shared."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'a cluster needs Dask: pip install ".[cluster]"', "--scheduler"
            ) from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no scheduler answers at {address}: {error}", "--scheduler") from None
        self._executor = self._client.get_executor(pure=False)
        self._away: list[Running] = []
        self._room, self._counted = 0, -1.0

    def _start(self, batch: Batch, seconds: float) -> Running | None:
        if time.monotonic() > self._counted + 5:  # Workers come and go.
            self._room = 8 + 4 * sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        self._away = [future for future in self._away if not future.done()]
        if len(self._away) >= self._room:
            return None
        self._away.append(self._executor.submit(_perform_if_same, batch, _code()))
        return self._away[-1]

    def notes(self) -> list[str]:
        return [] if self._client.nthreads() else ["waiting for the scheduler's first worker"]

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


_WORKER_DIED = "a worker process died, perhaps for lack of memory; run again to finish the job"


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
        raise RunError(_WORKER_DIED) from error
    except Exception as error:
        raise RunError(f"a worker could not do its task: {describe(error)}") from error


def _perform(batch: Batch) -> list[list[Floats]]:
    return [task.perform() for task in batch]


def _code() -> dict[str, str]:
    return versions() | {"python": "", "source": source_digest()[:12]}


def _perform_if_same(batch: Batch, code: dict[str, str]) -> list[list[Floats]]:
    for name, theirs in _code().items():
        if theirs != code[name]:
            raise RunError(
                f"a worker has {name} {theirs}, not {code[name]}; install the same on all"
            )
    return _perform(batch)


def _on_thread(batch: Batch) -> Running:
    """Unlike an executor's threads, this one does not hold up the interpreter's exit."""
    future: Running = Future()

    def work() -> None:
        try:
            future.set_result(_perform(batch))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _warm_up(modules: list[str]) -> None:
    for name in modules:
        import_module(name)
