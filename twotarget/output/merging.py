"""Several files' results as one table, in which each name must mean one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from twotarget.bandit.policies import POLICIES
from twotarget.errors import InputError, quote
from twotarget.output import manifest, parameters, results
from twotarget.output.bundle import sibling
from twotarget.output.columns import CELL, WORLD, problem_columns
from twotarget.output.quantities import EXACT_TO
from twotarget.plan.problem import LABEL_JOINT


@dataclass(frozen=True)
class Saved:
    path: Path
    rows: pd.DataFrame
    manifest: manifest.Manifest
    """Empty if none lies beside the file."""

    def digests(self, kind: str) -> dict[str, str]:
        """Of its `inputs` or its `plugins`, by name."""
        return {name: file["sha256"] for name, file in self.manifest.get(kind, {}).items()}


def read_all(paths: Sequence[Path]) -> pd.DataFrame:
    files = [
        Saved(path, results.read_csv(path), manifest.read(sibling(path, ".json")) or {})
        for path in paths
    ]
    if len({tuple(problem_columns(file.rows)) for file in files}) > 1:
        raise InputError("results for games and for reservoirs cannot be shown together")
    for one, other in combinations(files, 2):
        _check_inputs(one, other)
        _check_policies(one, other)
    rows = _with_agreed_labels(files)
    # An older file's copy of a row may not say what its policy was told.
    return rows.drop_duplicates(rows.columns.drop("told")).reset_index(drop=True)


def _check_inputs(one: Saved, other: Saved) -> None:
    theirs = other.digests("inputs")
    for name, digest in one.digests("inputs").items():
        if theirs.get(name, digest) != digest:
            raise InputError(
                f"{one.path} and {other.path} were run on different files called {quote(name)}; "
                "show them apart, or rename one of those files and run it again"
            )


def _check_policies(one: Saved, other: Saved) -> None:
    """Two files may differ on a cell by luck, unless it is exact or its code has changed."""
    cell = [*problem_columns(one.rows), *CELL, *WORLD, "best_of"]
    ours, theirs = (file.rows.astype(dict.fromkeys(cell, str)) for file in (one, other))
    both = ours.merge(theirs, on=cell, suffixes=("", "_other"))
    plugins = [set(file.digests("plugins").values()) for file in (one, other)]
    edited, built_in = all(plugins) and plugins[0] != plugins[1], POLICIES.as_shipped()
    for row in both[~np.isclose(both["regret"], both["regret_other"], 10 * EXACT_TO)].itertuples():
        is_users = parameters.parse(row.policy, "policy").name not in built_in
        if row.method == row.method_other == "exact" or (edited and is_users):
            raise InputError(
                f"{one.path} and {other.path} hold different policies called "
                f"{quote(row.policy)}; to compare them, run each with a label of its own"
            )


def _with_agreed_labels(files: list[Saved]) -> pd.DataFrame:
    """A problem loses a label that only some files give it, which would pass for a policy's."""
    rows = pd.concat([file.rows for file in files], ignore_index=True)
    split = [parts for file in files for parts in _split_labels(file)]
    of_problem, of_policy = (pd.Series(part, dtype="str") for part in zip(*split, strict=True))
    problems = [rows[name] for name in problem_columns(rows)]
    in_dispute = (of_problem.groupby(problems).transform("nunique") > 1) & (len(files) > 1)
    return rows.assign(label=rows["label"].mask(in_dispute, of_policy))


def _split_labels(file: Saved) -> Iterator[tuple[str | None, str]]:
    """Each row's label as its problem's part and its policy's. Only a manifest can tell them."""
    stated = [file.manifest.get("config", {}).get(key) for key in problem_columns(file.rows)]
    entries = [entry for one in stated for entry in (one if isinstance(one, list) else [one])]
    of_problems = {str(e["label"]) for e in entries if isinstance(e, dict) and "label" in e}
    for label in file.rows["label"]:
        parts = label.split(LABEL_JOINT)
        first = list(takewhile(of_problems.__contains__, parts))
        of_problem = LABEL_JOINT.join(first) if file.manifest else None
        yield of_problem, LABEL_JOINT.join(parts[len(first) :])
