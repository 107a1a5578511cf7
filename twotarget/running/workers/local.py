"""This machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from importlib import import_module
from typing import Any

lazy import loky
lazy import psutil  # type: ignore[import-untyped, unused-ignore]

from twotarget.errors import RunError
from twotarget.running.workers import WORKER_DIED, Batch, Running, Workers, perform

WORTH_PROCESSES = 2.0
"""Seconds of work that repay starting more processes."""


class Local(Workers):
    """This process works from the first moment, and others join it once they are ready.

    So a short run never waits for a process to start. The work here is done on a thread, which
    leaves the main one free to hand out tasks and to answer Ctrl-C.
    """

    def __init__(self, jobs: int | None) -> None:
        # A daemon, such as a worker of `multiprocessing.Pool`, may have no children.
        self._jobs = 1 if multiprocessing.current_process().daemon else jobs
        self._began = time.monotonic()
        self._here: Running | None = None
        self._pool: Any = None
        self._ready: list[Future[None]] = []
        self._away: list[Running] = []

    def count(self) -> int:
        return self._jobs or os.cpu_count() or 1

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
            self._away.append(self._pool.submit(perform, batch))
        except BrokenExecutor as error:
            raise RunError(WORKER_DIED) from error
        return self._away[-1]

    def _start_processes(self) -> None:
        self._jobs = self._jobs or loky.cpu_count()
        if self._jobs > 1:
            # loky takes the memory that compiling needs for a leak, and restarts the worker.
            warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
            self._pool = loky.ProcessPoolExecutor(
                self._jobs - 1, initializer=_follow, initargs=(os.getpid(),)
            )
            slow = [name for name in ("numba", "scipy.stats") if name in sys.modules]
            self._ready = [self._pool.submit(_warm_up, slow) for _ in range(self._jobs - 1)]

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


def _on_thread(batch: Batch) -> Running:
    """Unlike an executor's threads, this one does not hold up the interpreter's exit."""
    future: Running = Future()

    def work() -> None:
        try:
            future.set_result(perform(batch))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


def _follow(pid: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    # loky needs it too: without it or pgrep, it cannot stop a worker.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        # On Windows, getppid goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _warm_up(modules: list[str]) -> None:
    for name in modules:
        import_module(name)
