"""Users' own policies, loaded from a file."""

import ast
import hashlib
import runpy
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from twotarget.bandit.policies import POLICIES, Policy
from twotarget.errors import InputError, describe, is_users_code
from twotarget.experiment.document import read_bytes

_loaded: dict[str, tuple[Policy, str]] = {}


def load(path: Path) -> list[str]:
    """Run the file, and give the names of the policies that it registers."""
    source, policies = read_bytes(path, 2**24), dict(POLICIES)
    try:
        # No worker can import a module of this name, so its code travels by value.
        runpy.run_path(str(path), run_name="_twotarget_plugin")
    except InputError as error:
        raise InputError(str(error), str(path)) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin failed with {describe(error)}", str(path)) from error
    names = [name for name, policy in POLICIES.items() if policies.get(name) is not policy]
    if not names:
        raise InputError('the plugin registers nothing; use @twotarget.policy("name")', str(path))
    digest = hashlib.sha256(b"".join(_with_imports(source, set()))).hexdigest()
    _loaded.update({name: (POLICIES[name], digest) for name in names})
    return names


def code_digest(policy: Policy) -> str | None:
    """Covers a plugin and its imports. Other code can depend on anything, so it has none."""
    if policy.built_in:
        return ""
    loaded, digest = _loaded.get(policy.name, (None, None))
    return digest if loaded is policy else None


def _with_imports(source: bytes, seen: set[str]) -> Iterator[bytes]:
    """This source, and that of the user's own modules which it imports, however indirectly."""
    yield source
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:
            names = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        for name in sorted({name.partition(".")[0] for name in names} - seen):
            seen.add(name)
            if not name or not (spec := PathFinder.find_spec(name)):
                continue
            for place in filter(
                is_users_code, spec.submodule_search_locations or [spec.origin or ""]
            ):
                for file in sorted(Path(place).rglob("*.py")) or [Path(place)]:
                    with suppress(OSError, SyntaxError, ValueError):
                        yield from _with_imports(file.read_bytes(), seen)
