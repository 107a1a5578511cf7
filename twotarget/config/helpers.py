"""A plugin's helpers: the user's own modules that it imports, however indirectly."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path

from twotarget.errors import is_users_code


def loaded() -> set[str]:
    """The user's modules that this process has imported. A folder with no `__init__.py` is one."""
    return {
        name
        for name, module in list(sys.modules.items())
        if (spec := getattr(module, "__spec__", None))
        for place in ([spec.origin] if spec.has_location else spec.submodule_search_locations or ())
        if is_users_code(place) and Path(place).suffix not in (".so", ".pyd")
    }


def sources(plugin: bytes, imported: set[str]) -> dict[str, bytes]:
    """The text of each helper, by name: those that were `imported`, and any that may be later."""
    found: dict[str, bytes] = {}
    names = [*imported, *imports(plugin, package="")]
    while names:
        if (name := names.pop()) not in found and (file := _file(name)):
            found[name] = file.read_bytes()
            package = name if file.stem == "__init__" else name.rpartition(".")[0]
            names += imports(found[name], package)
    return dict(sorted(found.items()))


def imports(source: bytes, package: str) -> Iterator[str]:
    """Each name that an import statement could load as a module."""
    with suppress(SyntaxError, ValueError, ImportError):  # Running it will say what is wrong.
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                within = ""
                if isinstance(node, ast.ImportFrom):
                    within = resolve_name("." * node.level + (node.module or ""), package) + "."
                for alias in node.names:
                    yield from with_packages(within + alias.name)


def with_packages(name: str) -> Iterator[str]:
    """For `a.b`, both `a` and `a.b`."""
    return accumulate(name.split("."), "{}.{}".format)


def _file(name: str) -> Path | None:
    """Where the module was loaded from, or would be, if that is a file of the user's."""
    if name in sys.modules:
        files = [Path(getattr(sys.modules[name], "__file__", None) or "")]
    else:
        stems = (Path(folder, *name.split(".")) for folder in sys.path)
        files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py"))]
    file = next(filter(Path.is_file, files), None)
    return file if file and is_users_code(str(file)) else None
