"""Users' own policies, loaded from a file. It is run afresh each time, and so are its helpers."""

import hashlib
import importlib
import runpy
import sys
from pathlib import Path

lazy import cloudpickle

from twotarget.bandit.policies import POLICIES, Policy
from twotarget.config import helpers
from twotarget.config.document import read_bytes
from twotarget.errors import InputError, users_code

_LOADERS = {"importlib", "runpy"}
"""With these a plugin can run files that no import statement names."""

_digests: dict[str, tuple[Policy, str]] = {}
_helpers: set[str] = set()
_folders: list[str] = []
"""What plugins have added to `sys.modules`, and what we have added to `sys.path` for them."""


def load(path: Path) -> list[str]:
    """Run the file, and give the names of the policies that it registers."""
    source, policies = read_bytes(path, 2**24), dict(POLICIES)
    _prepare_imports(str(path.resolve().parent))
    imported_by_user = helpers.loaded()
    try:
        _run(path)
    finally:
        _helpers.update(helpers.loaded() - imported_by_user)
    sources = helpers.sources(source, _helpers)
    _helpers.update({*helpers.with_packages(name) for name in sources} - imported_by_user)
    for name in {*_helpers, *sources} & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[name])

    names = [name for name, policy in POLICIES.items() if policies.get(name) is not policy]
    if not names:
        raise InputError('the plugin registers nothing; use @twotarget.policy("name")', str(path))
    # A module that the user imported earlier may no longer be what its file says.
    used = {name for text in (source, *sources.values()) for name in helpers.imports(text, "_")}
    if not sources.keys() & imported_by_user and not used & _LOADERS:
        digest = hashlib.sha256(repr((source, sources)).encode()).hexdigest()
        _digests.update({name: (POLICIES[name], digest) for name in names})
    return names


def code_digest(policy: Policy) -> str | None:
    """Covers a plugin and its helpers. Other code can depend on anything, so it has none."""
    if policy.built_in:
        return ""
    loaded, digest = _digests.get(policy.name, (None, None))
    return digest if loaded is policy else None


def _prepare_imports(folder: str) -> None:
    """Let a plugin import the modules beside it, as they are now, and not an earlier plugin's."""
    while _helpers:
        sys.modules.pop(_helpers.pop(), None)
    sys.path[:] = [entry for entry in sys.path if entry not in _folders]
    if folder not in sys.path:
        _folders[:] = [folder, *(entry for entry in _folders if entry != folder)]
    sys.path += _folders  # At the end, where a user's `numbers.py` cannot hide Python's.
    importlib.invalidate_caches()


def _run(path: Path) -> None:
    # Python trusts a .pyc whose source has the same size, and the same time to the second.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with users_code(lambda cause: InputError(f"the plugin failed: {cause}", str(path))):
            # No worker can import a module of this name, so its code travels by value.
            runpy.run_path(str(path), run_name="_twotarget_plugin")
    finally:
        sys.dont_write_bytecode = setting
