"""The reservoirs that a config can name."""

from twotarget.bandit import reservoirs
from twotarget.plan.catalogue import catalogue
from twotarget.registry import Entry, Registry

RESERVOIRS = Registry(Entry)
RESERVOIRS.register("uniform", positional=True)(reservoirs.uniform)
RESERVOIRS.register("beta", positional=True)(reservoirs.beta)
RESERVOIRS.register("scipy")(reservoirs.scipy)
RESERVOIRS.register("discrete")(reservoirs.discrete)
RESERVOIRS.register("catalogue")(catalogue)
