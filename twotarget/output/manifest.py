"""The record beside each results file, which is enough to repeat the run."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from twotarget.config import document
from twotarget.config.document import Node
from twotarget.errors import InputError
from twotarget.limits import FORMAT
from twotarget.output.columns import CELL, WORLD, problem_columns
from twotarget.output.files import PREVIOUS
from twotarget.plan.cells import Cell, Plan
from twotarget.running.tally import Tally
from twotarget.versions import versions

MAX_BYTES = 2**27
_MARK = re.compile(rb'"tool"\s*:\s*"twotarget"')

Manifest = dict[str, Any]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def begin(plan: Plan, plugins: Sequence[Path], folder: Path) -> Manifest:
    """What defines the experiment. Paths are relative to the manifest's folder."""

    def entry(path: Path) -> dict[str, str]:
        place = path.resolve()
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            place = Path(os.path.relpath(place, folder.resolve()))
        return {"path": place.as_posix(), "sha256": sha256(path)}

    return {
        "tool": "twotarget",
        "format_version": FORMAT,
        "config": plan.record(),
        "seed": plan.settings.seed,
        "inputs": {file.written: entry(file.path) for file in plan.problem.files()},
        "plugins": {path.name: entry(path) for path in plugins},
        "versions": versions(),
    }


def findings(cells: list[Cell], tallies: list[Tally]) -> list[dict[str, object]]:
    """What the jobs worked out: once for a problem if it holds for all its cells from the start,
    and otherwise for each cell."""
    problems = defaultdict(list)
    for cell, tally in zip(cells, tallies, strict=True):
        if details := tally.subject.job.findings():
            columns = {**tally.subject.columns, "horizon": tally.subject.horizon}
            problem = tuple((name, columns[name]) for name in problem_columns(columns))
            own = {name: columns[name] for name in (*CELL, *WORLD) if columns.get(name)}
            problems[problem].append((own, details, cell.subject.job.findings()))
    found = {}
    for problem, entries in problems.items():
        shared = all(details == planned == entries[0][1] for _, details, planned in entries)
        for own, details, _ in entries:
            about = dict(problem) | ({} if shared else own)
            found[str(about)] = about | details
    return list(found.values())


def same_experiment(one: Manifest, other: Manifest) -> bool:
    def identity(manifest: Manifest) -> object:
        # What the figure shows changes no result.
        config = {key: value for key, value in manifest["config"].items() if key != "plot"}
        return config, [file["sha256"] for file in _files(manifest)]

    return identity(one) == identity(other)


def _files(manifest: Manifest) -> list[dict[str, str]]:
    return [*manifest["inputs"].values(), *manifest["plugins"].values()]


def to_json(manifest: Manifest) -> str:
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def read(path: Path) -> Manifest | None:
    """None unless the file is a whole manifest."""
    try:
        manifest = json.loads(document.read_bytes(path, MAX_BYTES))
        texts = [file[key] for file in _files(manifest) for key in ("path", "sha256")]
        whole = all(isinstance(manifest[key], dict) for key in ("config", "outputs", "figure"))
        whole &= all(isinstance(text, str) for text in texts)
        whole &= isinstance(manifest["format_version"], int)
        return manifest if whole and manifest["tool"] == "twotarget" else None
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None


def open_config(path: Path) -> Node:
    """A config file, or the config of a manifest whose input files have not changed."""
    if path.suffix.lower() != ".json" or not _MARK.search(document.read_bytes(path, MAX_BYTES)):
        return document.from_file(path)
    if not (manifest := read(path)):
        raise InputError("this manifest is damaged; run the config that it came from", str(path))
    if manifest["format_version"] > FORMAT:
        raise InputError("this manifest is from a newer twotarget; upgrade to read it", str(path))
    # A manifest that was set aside still gives its paths from the folder above.
    folders = [path.parent / ".."] * (path.resolve().parent.name == PREVIOUS) + [path.parent]

    def locate(written: str) -> Path:
        entry = manifest["inputs"].get(written, {"path": written})
        places = [folder / entry["path"] for folder in folders]
        present = [file for file in places if file.is_file()]
        unchanged = [file for file in present if sha256(file) == entry.get("sha256")]
        if present and not unchanged:
            raise InputError(f"{present[0]} has changed since this manifest was written", str(path))
        return (unchanged or places)[0]

    return document.from_python(manifest["config"], str(path), locate)
