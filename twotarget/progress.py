"""A progress bar that shows only for long work, and only where someone is watching."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

DELAY = 1.0
"""Seconds of work before a bar shows."""

Item = TypeVar("Item")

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
    lock, over = threading.Lock(), threading.Event()
    # Without smoothing, the time left comes from all the work so far and not from the last tick.
    options: dict[str, Any] = {"delay": DELAY, "leave": False, "miniters": 0, "smoothing": 0}
    with tqdm(desc=title, total=1e-9, bar_format=look, **options) as bar:

        def progress(planned: float, finished: float) -> None:
            with lock:
                bar.total = max((bar.total or 0) + planned, bar.n + finished)
                bar.update(finished)

        def keep_time() -> None:
            while not over.wait(DELAY / 2):
                progress(0, 0)

        clock = threading.Thread(target=keep_time, daemon=True)
        clock.start()
        try:
            yield progress
        finally:
            over.set()
            clock.join()


def counted(title: str, items: Sequence[Item], quiet: bool) -> Iterator[Item]:
    """The items, behind a bar of their own."""
    with progress_bar(title, quiet) as progress:
        progress(len(items), 0)
        for item in items:
            yield item
            progress(0, 1)
