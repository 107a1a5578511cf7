"""A Dask cluster."""

import pickle
import sys
import time

import cloudpickle

from twotarget.arrays import Floats
from twotarget.errors import InputError, RunError
from twotarget.running.workers import Batch, Running, Workers, perform
from twotarget.versions import source_digest, versions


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
            self._room = 8 + 4 * self.count()
            self._counted = time.monotonic()
        self._away = [future for future in self._away if not future.done()]
        if len(self._away) >= self._room:
            return None
        # Sealed, since a plugin's bytecode can crash another version of Python that opens it.
        sealed = cloudpickle.dumps(batch)
        self._away.append(self._executor.submit(_perform_if_same, sealed, _code()))
        return self._away[-1]

    def count(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def notes(self) -> list[str]:
        return [] if self._client.nthreads() else ["waiting for the scheduler's first worker"]

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _code() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return versions() | {"python": python, "source": source_digest()[:12]}


def _perform_if_same(sealed: bytes, code: dict[str, str]) -> list[list[Floats]]:
    for name, theirs in _code().items():
        if theirs != code[name]:
            raise RunError(
                f"a worker has {name} {theirs}, not {code[name]}; install the same on all"
            )
    return perform(pickle.loads(sealed))
