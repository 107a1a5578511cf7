"""A runner with its workers, cache and progress bar, all closed when it is done."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from twotarget.config import values
from twotarget.config.document import from_python
from twotarget.errors import InputError
from twotarget.progress import progress_bar
from twotarget.registry import Within
from twotarget.running.cache import Cache
from twotarget.running.runner import Runner
from twotarget.running.workers.cluster import Cluster
from twotarget.running.workers.local import Local


@contextmanager
def session(
    jobs: int | str | None,
    scheduler: str | None,
    cache: bool,
    quiet: bool,
    notes: Iterable[str] = (),
) -> Iterator[Runner]:
    if jobs is not None and scheduler:
        raise InputError("would change nothing: a cluster has its own workers", "--jobs")
    kind = Annotated[int, Within(1, 1024)]
    count = None if jobs is None else values.convert(from_python(jobs, "jobs"), kind)
    with ExitStack() as stack:
        runner = Runner(Cluster(scheduler) if scheduler else Local(count))
        stack.callback(runner.workers.close)
        if cache:
            runner.cache = Cache()
            stack.callback(runner.cache.trim)
        for note in [] if quiet else [*notes, *runner.workers.notes()]:
            print(note, file=sys.stderr, flush=True)
        pace = 1 / runner.workers.count()  # A task's cost is a guess at its seconds on one core.
        runner.progress = stack.enter_context(progress_bar("Running", quiet, pace))
        yield runner
    for note in runner.notes:  # These bear on the results, so they show even when quiet.
        print(note, file=sys.stderr)
