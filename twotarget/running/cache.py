"""Finished work, kept in the user's cache folder. A fault here costs time, never a result."""

import hashlib
import io
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from twotarget.arrays import Floats
from twotarget.versions import source_digest, versions

MAX_BYTES = 2**29
DISK_BLOCK = 4096

_FAULTS = (OSError, RuntimeError)
"""The second is raised for a user who has no home folder."""


class Cache:
    """One file for each array, behind a checksum. The least recently used go first."""

    def __init__(self, most_bytes: int = MAX_BYTES) -> None:
        self._most_bytes, self._unchecked = most_bytes, 0
        self._code = f"{source_digest()} {versions()}"

    @cached_property
    def folder(self) -> Path:
        # With no home folder, older versions of platformdirs give a path that begins with "~".
        return user_cache_path("twotarget", appauthor=False).expanduser()

    def get(self, name: str) -> Floats | None:
        try:
            stored = (path := self.folder / self._key(name)).read_bytes()
        except _FAULTS:
            return None
        if stored[:32] != _checksum(path.name, stored[32:]):
            return None
        with suppress(*_FAULTS):
            os.utime(path)
        return np.load(io.BytesIO(stored[32:]))

    def put(self, name: str, array: Floats) -> None:
        key, buffer = self._key(name), io.BytesIO()
        np.save(buffer, array)
        with suppress(*_FAULTS):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            (self.folder / key).write_bytes(_checksum(key, buffer.getvalue()) + buffer.getvalue())
        self._unchecked += buffer.tell() + DISK_BLOCK
        if self._unchecked > self._most_bytes // 8:
            self.trim()

    def trim(self) -> None:
        """Bring the folder back within its bound, if anything was added to it."""
        added, self._unchecked = self._unchecked, 0
        if not added:
            return
        with suppress(*_FAULTS), os.scandir(self.folder) as entries:
            files = [(entry.stat(), entry.name) for entry in entries if len(entry.name) == 64]
            room = self._most_bytes
            for stat, name in sorted(files, key=lambda file: -file[0].st_mtime_ns):
                room -= stat.st_size + DISK_BLOCK
                if room < 0:
                    (self.folder / name).unlink(missing_ok=True)

    def _key(self, name: str) -> str:
        return hashlib.sha256(f"{self._code} {name}".encode()).hexdigest()


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
