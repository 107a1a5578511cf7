"""Several files' results as one table, in which each name must mean one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from twotarget.errors import InputError, quote
from twotarget.output import manifest, parameters, results
from twotarget.output.bundle import sibling
from twotarget.output.columns import CELL, WORLD, problem_columns
from twotarget.output.quantities import EXACT_TO
from twotarget.plan.built_in import is_built_in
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


def read_all(paths: Sequence[Path]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows, and the x and y of the first file's figure if its manifest can be read."""
    files = [
        Saved(path, results.read_csv(path), manifest.read(sibling(path, ".json")) or {})
        for path in paths
    ]
    if len({tuple(problem_columns(file.rows)) for file in files}) > 1:
        raise InputError("results for games and for reservoirs cannot be shown together")
    rows = pd.concat([file.rows for file in files], ignore_index=True)
    if len(files) > 1:
        _check_inputs(files)
        _check_policies(rows, files)
        rows["label"] = _agreed_labels(rows, files)
    # An older file's copy of a row may not say what its policy was told.
    rows = rows.drop_duplicates(rows.columns.drop("told")).reset_index(drop=True)
    return rows, {axis: str(name) for axis, name in files[0].manifest.get("figure", {}).items()}


def _check_inputs(files: list[Saved]) -> None:
    first_to_use: dict[str, Saved] = {}
    for file in files:
        for name, digest in file.digests("inputs").items():
            first = first_to_use.setdefault(name, file)
            if first.digests("inputs")[name] != digest:
                raise InputError(
                    f"{first.path} and {file.path} were run on different files called "
                    f"{quote(name)}; show them apart, or rename one of those files and run it again"
                )


def _check_policies(rows: pd.DataFrame, files: list[Saved]) -> None:
    """Two files may differ on a cell by luck, unless it is exact or its code has changed."""
    sizes = [len(file.rows) for file in files]
    plugins = [" ".join(sorted(file.digests("plugins").values())) for file in files]
    rows = rows.assign(file=np.repeat(range(len(files)), sizes), code=np.repeat(plugins, sizes))
    built_in = rows["policy"].map(lambda call: is_built_in(parameters.parse(call, "policy").name))

    exact = rows[rows["method"] == "exact"]
    _refuse_unequal(exact, _first_of_cell(exact), files)
    users = rows[~built_in & rows["code"].ne("")]
    first = _first_of_cell(users)
    edited = users["code"] != first["code"]
    _refuse_unequal(users[edited], first[edited], files)


def _first_of_cell(rows: pd.DataFrame) -> pd.DataFrame:
    """In each row's place, the first row of the same cell."""
    cells = rows.groupby(
        [*problem_columns(rows), *CELL, *WORLD, "best_of"], dropna=False, sort=False
    )
    return cells[["regret", "file", "code"]].transform("first")


def _refuse_unequal(rows: pd.DataFrame, others: pd.DataFrame, files: list[Saved]) -> None:
    unequal = rows.index[~np.isclose(rows["regret"], others["regret"], rtol=10 * EXACT_TO)]
    if len(unequal):
        row, other = rows.loc[unequal[0]], others.loc[unequal[0]]
        raise InputError(
            f"{files[other.file].path} and {files[row.file].path} hold different policies called "
            f"{quote(row.policy)}; to compare them, run each with a label of its own"
        )


def _agreed_labels(rows: pd.DataFrame, files: list[Saved]) -> pd.Series:
    """A problem loses a label that only some files give it, which would pass for a policy's."""
    split = [parts for file in files for parts in _split_labels(file)]
    of_problem, of_policy = (pd.Series(part, dtype="str") for part in zip(*split, strict=True))
    problems = [rows[name] for name in problem_columns(rows)]
    return rows["label"].mask(of_problem.groupby(problems).transform("nunique") > 1, of_policy)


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
