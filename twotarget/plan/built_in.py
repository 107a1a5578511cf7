"""What saved results leave unsaid about the policies that ship with twotarget."""

from functools import cache

from twotarget.bandit.policies import POLICIES
from twotarget.config import values


@cache
def is_built_in(name: str) -> bool:
    return name in POLICIES.as_shipped()


@cache
def defaults(name: str) -> dict[str, str]:
    """As a call would show them. Those of a user's policy are not known without its plugin."""
    declared = POLICIES.as_shipped()[name].parameters.items() if is_built_in(name) else ()
    return {key: values.show(p.default) for key, p in declared if p.default not in (None, p.empty)}
