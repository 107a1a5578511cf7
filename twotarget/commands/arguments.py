"""A command's config file and flags, as one config."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from twotarget.errors import InputError
from twotarget.experiment import document, manifest, values
from twotarget.experiment.config import Config
from twotarget.experiment.document import Node

Flags = Mapping[str, Sequence[str]]


def read_config(path: Path | None, flags: Flags, defaults: Mapping[str, str] = {}) -> Config:
    """Flags override the file, and the file overrides the command's defaults."""
    overrides = {key: _flag(key, texts) for key, texts in flags.items() if texts}
    config = Config.of(manifest.open_config(path) if path else Node({}, ""), overrides)
    missing = {key: config.node(key, text) for key, text in defaults.items()}
    return Config({**missing, **config.nodes}, config.source)


def _flag(key: str, texts: Sequence[str]) -> Node:
    nodes = [document.from_flag(f"--{key}", text) for text in texts]
    if len(nodes) == 1:
        return nodes[0]
    if key in ("replicates", "precision", "seed", "plot"):
        raise InputError("given twice", f"--{key}")
    if key == "opponent":  # Each flag is one opponent, which may itself be a list.
        return nodes[0].with_value(nodes)
    return nodes[0].with_value([item for node in nodes for item in values.items(node)])
