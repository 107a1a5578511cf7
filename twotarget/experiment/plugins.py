"""Users' own policies, loaded from a file."""

import hashlib
import runpy
import sys
from pathlib import Path

from twotarget.bandit.policies import POLICIES, Policy
from twotarget.errors import InputError, describe
from twotarget.experiment.document import read_bytes

_loaded: dict[str, tuple[Policy, str]] = {}


def load(path: Path) -> list[str]:
    """Run the file, and give the names of the policies that it registers."""
    sha = hashlib.sha256(read_bytes(path, 2**24))
    policies, modules = dict(POLICIES), set(sys.modules)
    try:
        # No worker can import a module of this name, so its code travels by value.
        runpy.run_path(str(path), run_name="_twotarget_plugin")
    except InputError as error:
        raise InputError(str(error), str(path)) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin failed with {describe(error)}", str(path)) from error
    for name in sorted(set(sys.modules) - modules):
        if (source := getattr(sys.modules[name], "__file__", None)) and Path(source).is_file():
            sha.update(Path(source).read_bytes())
    names = [name for name, policy in POLICIES.items() if policies.get(name) is not policy]
    if not names:
        raise InputError('the plugin registers nothing; use @twotarget.policy("name")', str(path))
    _loaded.update({name: (POLICIES[name], sha.hexdigest()) for name in names})
    return names


def code_digest(policy: Policy) -> str | None:
    """Covers a plugin and its imports. Other code can depend on anything, so it has none."""
    if policy.built_in:
        return ""
    loaded, digest = _loaded.get(policy.name, (None, None))
    return digest if loaded is policy else None
