"""What a file is called: its name, and those of its folders from the indexed one down."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cotag.extractors.passages import Passage
from cotag.extractors.protocol import Checkpoint, SourceFile


@dataclass(frozen=True)
class NameExtractor:
    """Opens nothing, so it serves offline files too."""

    name = "names"
    version = 1
    kinds = ("photo", "video", "sound")

    def processes(self, cores: int) -> int:
        return 0

    def prepare(self) -> None:
        """It needs no model."""

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        return [ascii(_names(file)) for file in files]

    def extract(
        self, file: SourceFile, report: Callable[[Checkpoint[list[Passage]]], None]
    ) -> list[Passage]:
        return [Passage("name", name) for name in _names(file)]


def _names(file: SourceFile) -> list[str]:
    return sorted({_with_folder(path, name) for path, name in file.copies})


def _with_folder(path: Path, name: str) -> str:
    """`name` is the path under the indexed folder."""
    return "/".join(path.parts[1:][-name.count("/") - 2 :])
