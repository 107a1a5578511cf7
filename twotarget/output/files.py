"""Writing files so that they appear whole or not at all, and never over someone else's."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from twotarget.errors import InputError, RunError
from twotarget.output.columns import HEADERS

PREVIOUS = "previous"

SIGNATURE = "drawn by twotarget"
"""In every figure's metadata, and in a comment that opens every table."""

_OPENINGS = (
    rf"({'|'.join(HEADERS)})[,\r\n]",
    r'\{\s*"tool": "twotarget"',
    f"(%|<!--) {SIGNATURE}",
)
_OUR_TEXT = re.compile("|".join(_OPENINGS).encode())


def is_ours(path: Path) -> bool:
    """By content, so that it holds after a crash between one file and the next."""
    with path.open("rb") as file:
        head = file.read(4096)
        if head.startswith(b"%PDF"):
            head += file.read(2**26)
    is_figure = head.startswith((b"\x89PNG", b"%PDF", b"<?xml"))
    return SIGNATURE.encode() in head if is_figure else bool(_OUR_TEXT.match(head))


@contextmanager
def claim(outputs: Sequence[Path], inputs: Iterable[Path], force: bool) -> Iterator[None]:
    """Refuse outputs that must not or cannot be written, and keep other runs off the rest."""
    sources = list(inputs)
    made: list[Path] = []
    locks: list[FileLock] = []
    try:
        for path in outputs:
            try:
                _check(path, outputs, sources, force)
                made += [folder for folder in path.parents[::-1] if not folder.exists()]
                path.parent.mkdir(parents=True, exist_ok=True)
                lock = FileLock(_beside(path, "lock"), timeout=0)
                lock.acquire()
                locks.append(lock)
            except Timeout:
                raise InputError("another twotarget run is writing this file", str(path)) from None
            except OSError as error:
                raise InputError(f"cannot be written: {error.strerror}", str(path)) from None
        yield
    finally:
        for lock, path in zip(locks, outputs, strict=False):
            for leftover in (_beside(path, "part"), Path(lock.lock_file)):
                with suppress(OSError):
                    leftover.unlink()
            lock.release()
        for folder in reversed(made):
            with suppress(OSError):  # It holds results.
                folder.rmdir()


def _check(path: Path, outputs: Sequence[Path], inputs: list[Path], force: bool) -> None:
    if sum(other.resolve() == path.resolve() for other in outputs) > 1:
        raise InputError("two outputs would have this name", str(path))
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError("this is an input, so it cannot be an output; use -o", str(path))
    if not path.is_file():
        raise InputError("this is not a file; -o takes a file's name", str(path))
    if not force and not is_ours(path):
        raise InputError("twotarget did not write this file; --force replaces it", str(path))


def stage(path: Path, pieces: Iterable[str | bytes]) -> Path:
    """Write a claimed file's next content beside it, ready for `commit`."""
    part = _beside(path, "part")
    try:
        with part.open("wb") as file:
            file.writelines(p.encode(errors="replace") if isinstance(p, str) else p for p in pieces)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise RunError(f"{path} could not be written: {error.strerror}") from error
    return part


def commit(path: Path) -> None:
    _beside(path, "part").replace(path.resolve())


def write(path: Path, content: str | bytes) -> list[Path]:
    """Gives the new name of any other file of ours that was there, which has moved aside."""
    part = stage(path, [content])
    differs = path.exists() and is_ours(path) and path.read_bytes() != part.read_bytes()
    moved = set_aside([path]) if differs else []
    commit(path)
    return moved


def set_aside(paths: list[Path]) -> list[Path]:
    """Move the files to `previous/`, under the first number that is free for them all."""
    for number in count(1):
        tag = f"-{number}" if number > 1 else ""
        targets = [path.parent / PREVIOUS / f"{path.stem}{tag}{path.suffix}" for path in paths]
        if not any(target.exists() for target in targets):
            break
    for path, target in zip(paths, targets, strict=True):
        target.parent.mkdir(exist_ok=True)
        path.resolve().rename(target)
    return targets


def _beside(path: Path, suffix: str) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.{suffix}")
