"""A progress bar that shows only for long work, and only where someone is watching."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

lazy from tqdm import tqdm

DELAY = 1.0
"""Seconds of work before a bar shows."""

TRUST = 10.0
"""A guess at the pace counts for as much as so many seconds of measured work."""


Progress = Callable[[float, float], None]
"""Told of work as it is planned and as it is finished, in any one unit."""


def unwatched(planned: float, finished: float) -> None:
    """Shows nothing."""


@dataclass
class Forecast:
    """The time left, from a guess at first and then more and more from the work that is done."""

    pace: float | None
    """The seconds that a unit of work is expected to take, if that is known."""

    planned: float = 0
    finished: float = 0
    measured: float = 0
    """The seconds that had passed when work was last finished."""

    def left(self, elapsed: float) -> float | None:
        trust = TRUST / self.pace if self.pace else 0
        if not self.finished + trust:
            return None
        pace = (self.measured + TRUST * bool(trust)) / (self.finished + trust)
        unmeasured = elapsed - self.measured
        # Work that has outlasted the forecast is taken to be two thirds done.
        return max((self.planned - self.finished) * pace - unmeasured, unmeasured / 2)


@contextmanager
def progress_bar(title: str, quiet: bool, pace: float | None = None) -> Iterator[Progress]:
    if quiet or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield unwatched
        return
    look = "{desc} {percentage:3.0f}%|{bar}| {elapsed} gone{postfix}"
    lock, over, forecast = threading.Lock(), threading.Event(), Forecast(pace)
    with tqdm(desc=title, total=1, bar_format=look, delay=DELAY, leave=False, miniters=0) as bar:

        def progress(planned: float, finished: float) -> None:
            with lock:
                elapsed = bar.format_dict["elapsed"]
                forecast.planned += planned
                if finished:
                    forecast.finished, forecast.measured = forecast.finished + finished, elapsed
                if (left := forecast.left(elapsed)) is not None:
                    bar.set_postfix_str(f"about {tqdm.format_interval(left)} left", refresh=False)
                    bar.n = elapsed / max(elapsed + left, 1e-9)
                bar.update(0)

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


def counted[Item](title: str, items: Sequence[Item], quiet: bool) -> Iterator[Item]:
    """The items, behind a bar of their own."""
    with progress_bar(title, quiet) as progress:
        progress(len(items), 0)
        for item in items:
            yield item
            progress(0, 1)
