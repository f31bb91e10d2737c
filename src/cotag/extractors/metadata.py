"""The extractor of what files and their sidecars say, and of how videos are stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from cotag.errors import CotagError
from cotag.extractors.passages import Passage
from cotag.extractors.protocol import Checkpoint, SourceFile
from cotag.media.video_format import VideoFormat
from cotag.metadata.records import Metadata, SidecarTemplate
from cotag.metadata.sidecars import SidecarFinder


@dataclass(frozen=True)
class MetadataEvidence:
    """A file's metadata, the start of a sidecar for it, and its format if it is a video."""

    metadata: Metadata
    template: SidecarTemplate
    video: VideoFormat | None

    def passages(self) -> list[Passage]:
        """Its words, for the searches `keyword:` and `place:`."""
        found = self.metadata
        keywords = [" > ".join((*keyword.parents, keyword.name)) for keyword in found.keywords]
        texts = dict.fromkeys([*keywords, *found.people, found.title, found.caption, found.creator])
        place = [Passage("place", ", ".join(found.place_names))] if found.place_names else []
        return [Passage("keyword", text) for text in texts if text] + place


class MetadataExtractor:
    """Reads a file's own metadata, and the sidecars of all its copies."""

    name = "metadata"
    version = 1
    kinds = ("photo", "video", "sound")

    def processes(self, cores: int) -> int:
        return cores

    def prepare(self) -> None:
        """It needs no model."""

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        finder = SidecarFinder()
        return [
            "".join([f"{file.media.modified_ns}", *(finder.stamp(path) for path, _ in file.copies)])
            for file in files
        ]

    def extract(
        self, file: SourceFile, report: Callable[[Checkpoint[MetadataEvidence]], None]
    ) -> MetadataEvidence:
        from cotag.metadata.keywords import template_of
        from cotag.metadata.reading import embedded_packet, read_embedded, reconcile

        path = file.media.path
        sidecars = [sidecar for copy, _ in file.copies for sidecar in _finder().all_of(copy)]
        embedded = read_embedded(path)
        packet = embedded_packet(embedded, path)
        metadata = reconcile(packet.properties(), sidecars)
        evidence = MetadataEvidence(metadata, template_of(packet), embedded.video)
        if problems := metadata.problems:
            # The rest is stored, and the sidecar is named until it is mended.
            report(Checkpoint(1, evidence))
            raise CotagError(f"the sidecar {'; '.join(problems)}")
        return evidence


@cache
def _finder() -> SidecarFinder:
    """One for each process, which lives as long as one run."""
    return SidecarFinder()
