"""What the library needs of an extractor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from cotag.media.walk import MediaPath

Evidence_co = TypeVar("Evidence_co", covariant=True)


@dataclass(frozen=True)
class SourceFile:
    """A file to read, with what the library knows of it. All else is empty for a new file."""

    media: MediaPath
    copies: tuple[tuple[Path, str], ...] = ()
    """Every path at which it was seen, with its name under the indexed folder."""
    duration: float | None = None
    items: tuple[tuple[float, float, float], ...] = ()
    """The start, end and keyframe's time of each item of a video."""
    resume_at: float = 0.0
    """The seconds whose evidence an interrupted run has stored."""


@dataclass(frozen=True)
class Checkpoint(Generic[Evidence_co]):
    """The share of a file that is read, and perhaps all new evidence up to `until` seconds.

    Evidence is stored at once, so that a run that is killed resumes at `until`.
    """

    share: float
    evidence: Evidence_co | None = None
    until: float = 0.0


class Extractor(Protocol[Evidence_co]):
    """Finds one kind of evidence in a file."""

    @property
    def name(self) -> str:
        """As users write it after `--skip`."""

    @property
    def version(self) -> int:
        """Raised when files that an earlier version has seen should be read again."""

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of file that it reads."""

    def extract(
        self, file: SourceFile, report: Callable[[Checkpoint[Evidence_co]], None]
    ) -> Evidence_co:
        """The evidence from `file.resume_at` on that no checkpoint has carried.

        A long file needs a checkpoint every few seconds: a silent minute counts as a hang.
        """


class PortableExtractor(Extractor[Evidence_co], Protocol):
    """An extractor that is pickled, and runs in a process of its own here or on a cluster.

    That process is used for many files, so a model is loaded through `functools.cache`.
    """

    def processes(self, cores: int) -> int:
        """How many files to read at once; 0 if it opens none, and so serves offline files too."""

    def prepare(self) -> None:
        """Fetch its models, once on each machine. A `CotagError` makes its files wait."""

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        """For each file, the state of all else that bears on its evidence, such as a sidecar.

        A file is read again when its stamp changes. Every `index` asks for all the files that it
        walks over, without their `duration` and `items`, so this must be quick.
        """
