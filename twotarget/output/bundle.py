"""A run's CSV, manifest, figure and samples, written so that no earlier result is lost."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from twotarget.errors import InputError
from twotarget.output import files, manifest
from twotarget.output.manifest import Manifest


@dataclass(frozen=True)
class Outputs:
    csv: Path
    with_figure: bool
    samples: Path | None

    def __post_init__(self) -> None:
        if not self.csv.name or self.csv.suffix.lower() in (".json", ".png", ".pdf", ".svg"):
            raise InputError("names the CSV file; its figure and manifest go beside it", "-o")
        if self.csv.suffix.lower() in (".md", ".tex"):
            raise InputError("names the CSV file; twotarget table makes a table from it", "-o")

    @property
    def manifest(self) -> Path:
        return sibling(self.csv, ".json")

    @property
    def figure(self) -> Path:
        return sibling(self.csv, ".png")

    def paths(self) -> list[Path]:
        optional = [self.figure if self.with_figure else None, self.samples]
        return [self.csv, self.manifest, *filter(None, optional)]

    def publish(self, record: Manifest, csv: str, samples: Iterable[str]) -> list[Path]:
        """Write all but the figure. Gives the new names of any files that had to move aside."""
        staged = {self.csv: files.stage(self.csv, [csv])}
        if self.samples:
            staged[self.samples] = files.stage(self.samples, samples)
        hashes = {path.name: manifest.sha256(part) for path, part in staged.items()}
        files.stage(self.manifest, [manifest.to_json(record | {"outputs": hashes})])
        moved = files.set_aside(self._at_risk(record, hashes))
        for path in (*staged, self.manifest):
            files.commit(path)
        return moved

    def _at_risk(self, record: Manifest, hashes: dict[str, str]) -> list[Path]:
        """Our files in the way that this run does not simply do again."""
        old = manifest.read(self.manifest)
        repeated = old["outputs"] if old and manifest.same_experiment(old, record) else {}

        def differs(path: Path) -> bool:
            return path.exists() and manifest.sha256(path) not in (
                repeated.get(path.name),
                hashes[path.name],
            )

        risked = [self.samples] if self.samples and differs(self.samples) else []
        if differs(self.csv) or (old and not repeated):
            risked += [self.csv, self.manifest, self.figure]
        return [path for path in risked if path.is_file() and files.is_ours(path)]


def sibling(csv: Path, suffix: str) -> Path:
    """Where a results file's manifest or figure goes."""
    stem = csv.stem if csv.suffix.lower() == ".csv" else csv.name
    return csv.with_name(stem + suffix)
