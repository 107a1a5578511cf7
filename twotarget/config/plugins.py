"""Users' own policies, loaded from a file."""

import ast
import hashlib
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from twotarget.bandit.policies import POLICIES, Policy
from twotarget.config.document import read_bytes
from twotarget.errors import InputError, is_users_code, users_code

_loaded: dict[str, tuple[Policy, str]] = {}


def load(path: Path) -> list[str]:
    """Run the file, and give the names of the policies that it registers."""
    import cloudpickle

    source, policies = read_bytes(path, 2**24), dict(POLICIES)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # As for a script, so that it can import the modules beside it.
    helpers: dict[str, list[bytes]] = {}
    _find_helpers(source, helpers)
    stale = helpers.keys() & sys.modules.keys()
    with users_code(lambda cause: InputError(f"the plugin failed: {cause}", str(path))):
        # No worker can import a module of this name, so its code travels by value.
        runpy.run_path(str(path), run_name="_twotarget_plugin")
    for name in helpers.keys() & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[name])

    names = [name for name, policy in POLICIES.items() if policies.get(name) is not policy]
    if not names:
        raise InputError('the plugin registers nothing; use @twotarget.policy("name")', str(path))
    if not stale:  # A helper that was imported earlier may no longer be what its file says.
        digest = hashlib.sha256(repr((source, helpers)).encode()).hexdigest()
        _loaded.update({name: (POLICIES[name], digest) for name in names})
    return names


def code_digest(policy: Policy) -> str | None:
    """Covers a plugin and its helpers. Other code can depend on anything, so it has none."""
    if policy.built_in:
        return ""
    loaded, digest = _loaded.get(policy.name, (None, None))
    return digest if loaded is policy else None


def _find_helpers(source: bytes, found: dict[str, list[bytes]]) -> None:
    """Add the user's own modules that this source imports, however indirectly, with their files."""
    for name in _imports(source):
        if name not in found and (files := _users_files(name)):
            found[name] = [file.read_bytes() for file in files]
            for text in found[name]:
                _find_helpers(text, found)


def _imports(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # Running the file will say what is wrong with it.
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _users_files(module: str) -> list[Path]:
    spec = PathFinder.find_spec(module)
    if not spec or not spec.origin or not is_users_code(spec.origin):
        return []
    origin = Path(spec.origin)
    return sorted(origin.parent.rglob("*.py")) if origin.name == "__init__.py" else [origin]
