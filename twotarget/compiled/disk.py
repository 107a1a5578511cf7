"""Machine code on disk, whose faults cost time and never a result.

numba's own cache notices a change only in the kernel's file, and runs whatever bytes it finds. This
one is stamped with the whole package's source, and checks a checksum before it loads anything.
It builds on `numba.core.caching`, which is not public, so `pyproject.toml` caps numba's version.
"""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

from twotarget.versions import source_digest, versions


def keep_on_disk(dispatcher: Any) -> Any:
    """Under `NUMBA_DISABLE_JIT` the dispatcher is a plain function, and has nothing to keep."""
    if hasattr(dispatcher, "py_func") and dispatcher.__module__.startswith("twotarget."):
        with suppress(RuntimeError):  # No folder is writable.
            dispatcher._cache = _CheckedCache(dispatcher.py_func)
    return dispatcher


class _CheckedCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        file, name = self._file(signature, context.codegen())
        try:
            checksum, code = file.load(name)
        except Exception:  # It is missing, or damaged: unpickling can then raise anything.
            return None
        if checksum != _checksum(name, code):
            return None
        return self._impl.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals and not _has_users_code(signature):
            file, name = self._file(signature, result.codegen)
            code = dumps(self._impl.reduce(result))
            with suppress(OSError):
                file.flush()
                file.save(name, (_checksum(name, code), code))

    def _file(self, signature: Any, codegen: Any) -> tuple[Any, str]:
        """Each signature has its own, so that processes which compile at once cannot mix them."""
        digest = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        name = f"{self._impl.filename_base}.{digest[:16]}"
        return IndexDataCacheFile(self.cache_path, name, _stamp()), name


def _has_users_code(kind: Any) -> bool:
    """Whether a numba type holds a named tuple from elsewhere, whose source no stamp covers."""
    home = getattr(getattr(kind, "instance_class", None), "__module__", "twotarget.")
    parts = kind if isinstance(kind, tuple) else getattr(kind, "types", ())
    return not home.startswith("twotarget.") or any(map(_has_users_code, parts))


def _stamp() -> str:
    return f"{source_digest()} {versions()}"


def _checksum(name: str, code: bytes) -> bytes:
    return hashlib.sha256(f"{name} {_stamp()}".encode() + code).digest()
