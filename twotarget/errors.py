"""The two ways in which a command can fail."""

import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import get_close_matches
from pathlib import Path
from typing import Protocol

MOST_LISTED = 40
"""Names in one message."""


class InputError(ValueError):
    """The user's input cannot be run as it stands. Commands exit 2."""

    def __init__(self, cause: str, where: str = "") -> None:
        super().__init__(f"{where}: {cause}" if where else cause)
        self.where = where


class RunError(RuntimeError):
    """Work that had started could not be finished. Commands exit 1."""


class Spelling(Protocol):
    """A setting as the user would write it, for a message that advises one."""

    def __call__(self, name: str, value: str = "") -> str: ...


def as_key(name: str, value: str = "") -> str:
    return f"{name}: {value}" if value else name


def as_flag(name: str, value: str = "") -> str:
    return f"--{name.replace('_', '-')} {value}".rstrip()


def as_argument(name: str, value: str = "") -> str:
    return f'{name}="{value}"' if value else name


@contextmanager
def located(where: str) -> Iterator[None]:
    """Give a place to refusals raised by code that knows nothing of files."""
    try:
        yield
    except InputError as error:
        if error.where:
            raise
        raise InputError(str(error), where) from error.__cause__


@contextmanager
def users_code(failure: Callable[[str], Exception]) -> Iterator[None]:
    """Around whatever may run a plugin. Its prints stay out of the CSV; its errors take a line."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (InputError, RunError) as error:
        raise failure(str(error)) from error
    except (Exception, SystemExit) as error:
        raise failure(describe(error)) from error


def is_users_code(filename: str) -> bool:
    """Not part of this package, of Python or of an installed library."""
    folders = (Path(__file__).parent, Path(sysconfig.get_path("stdlib")))
    path = Path(filename)
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not (filename.startswith("<") or installed or any(map(path.is_relative_to, folders)))


def describe(error: BaseException) -> str:
    """An unexpected error in one line, with the place in a user's code where there is one."""
    frames = ((f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__))
    theirs = [f" ({Path(file).name}:{line})" for file, line in frames if is_users_code(file)]
    place = theirs[-1] if theirs else ""
    return f"{type(error).__name__}: {error}{place}"


def quote(text: str) -> str:
    """The user's text, short enough for a one-line message."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not among `known`, with the nearest one that is."""
    known = list(known)
    if near := get_close_matches(name[:100], known, n=1, cutoff=0.7):
        hint = f'did you mean "{near[0]}"?'
    else:
        listed = ", ".join(known[:MOST_LISTED]) + ", ..." * (len(known) > MOST_LISTED)
        hint = f"choose from {listed}" if known else "there are none"
    return f"unknown {kind} {quote(name)}; {hint}"
