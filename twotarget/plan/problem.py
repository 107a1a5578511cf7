"""The small interface behind which a bandit and a game look alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from twotarget.config.calls import Call
from twotarget.config.values import File
from twotarget.errors import InputError
from twotarget.job import Job

LABEL_JOINT = " · "
"""Between a reservoir's label and a policy's, where a row has both."""


@dataclass(frozen=True)
class Subject:
    """One policy on one problem at one horizon: a row, but for its method."""

    columns: Mapping[str, object]
    horizon: int
    job: Job
    key: str
    """The job's content, which seeds it. Subjects with equal keys can share one job."""

    code: str | None
    """A digest of any user code behind the job, or None if that code cannot be pinned down."""

    where: str
    rivals: tuple[Subject, ...] = ()
    """Other settings of the policy, if only the best of them all is wanted."""

    @property
    def field(self) -> tuple[Subject, ...]:
        return self, *self.rivals

    def __str__(self) -> str:
        problem, m = next(iter(self.columns.values())), self.columns.get("m")
        policy = f"{self.columns['policy']} with m = {m}" if m else self.columns["policy"]
        world = [
            f", {key} {self.columns[key]}," for key in ("supply", "batch") if self.columns.get(key)
        ]
        place = str(problem)[:80] + "".join(world).replace(",,", ",")
        return f"{policy} on {place} at horizon {self.horizon}"


class Problem(Protocol):
    """The part of a config that says what is played, and by which policies."""

    def __len__(self) -> int:
        """Subjects for each horizon."""

    def subjects(self, horizons: list[int]) -> Iterator[Subject]:
        """In config order."""

    def notes(self) -> list[str]:
        """What the user should know of the data that the subjects were made from."""

    def files(self) -> list[File]:
        """The data files that the config names."""

    def record(self) -> dict[str, object]:
        """These keys of the config, resolved."""


def joined_label(*calls: Call[Any]) -> str:
    return LABEL_JOINT.join(call.label for call in calls if call.label)


def within(horizons: list[int], *calls: Call[Any]) -> list[int]:
    """The horizons that all these calls are for."""
    strictest = min(calls, key=lambda call: call.up_to)
    if strictest.up_to < min(horizons):
        raise InputError("up_to is below every horizon", strictest.where)
    return [horizon for horizon in horizons if horizon <= strictest.up_to]
