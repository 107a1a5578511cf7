"""A progress bar that shows only for long work, and only where someone is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float, float], None]
"""Told of work as it is planned and as it is finished, in any one unit."""


def unwatched(planned: float, finished: float) -> None:
    """Shows nothing."""


@contextmanager
def progress_bar(title: str, quiet: bool) -> Iterator[Progress]:
    if quiet or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield unwatched
        return
    from tqdm import tqdm

    look = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, about {remaining} left"
    with tqdm(desc=title, total=1e-9, delay=1, leave=False, bar_format=look, miniters=0) as bar:

        def progress(planned: float, finished: float) -> None:
            bar.total = max((bar.total or 0) + planned, bar.n + finished)
            bar.update(finished)

        yield progress
