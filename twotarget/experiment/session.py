"""A runner with its workers, cache and progress bar, all closed when it is done."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from twotarget.errors import InputError
from twotarget.experiment import values
from twotarget.experiment.cache import Cache
from twotarget.experiment.document import from_python
from twotarget.experiment.runner import Runner
from twotarget.experiment.workers import Cluster, Local
from twotarget.registry import Within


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
        if not quiet:
            for note in notes:
                print(note, file=sys.stderr)
        if not quiet and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            from tqdm import tqdm

            look = "{percentage:3.0f}%|{bar}| {elapsed} gone, about {remaining} left"
            bar = stack.enter_context(
                tqdm(total=1e-9, delay=1, leave=False, bar_format=look, miniters=0)
            )

            def progress(planned: float, finished: float) -> None:
                bar.total = max((bar.total or 0) + planned, bar.n + finished)
                bar.update(finished)

            runner.progress = progress
        yield runner
