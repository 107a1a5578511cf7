"""Which code is running: results can change with any of it."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def source_digest() -> str:
    """A digest of this package's source, which changes even where its version does not."""
    sha = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        sha.update(path.read_bytes())
    return sha.hexdigest()


@cache
def versions() -> dict[str, str]:
    packages = ("twotarget", "numpy", "scipy", "numba")
    return {name: version(name) for name in packages} | {"python": platform.python_version()}
