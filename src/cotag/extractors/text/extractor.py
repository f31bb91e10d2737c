"""The extractor of on-screen text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from cotag.extractors.passages import Passage
from cotag.extractors.protocol import Checkpoint, SourceFile

if TYPE_CHECKING:
    from cotag.extractors.text.ocr import TextReader
    from cotag.media.decoding.video import Video

Report = Callable[[Checkpoint[list[Passage]]], None]

# The shorter side, in pixels, at which photos and frames are read, and frames are compared.
PHOTO_SIDE, FRAME_SIDE, SMALL_SIDE = 1440, 1080, 240
# Seconds of video between checkpoints.
CHECKPOINT = 60
# Each process holds up to 400 MB.
MAX_PROCESSES = 4


@dataclass(frozen=True)
class TextExtractor:
    """Reads each file on one thread."""

    device: str = "auto"

    name = "text"
    version = 1
    kinds = ("photo", "video")

    def processes(self, cores: int) -> int:
        return min(cores, MAX_PROCESSES)

    def prepare(self) -> None:
        """Its models are installed with cotag."""

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        return [""] * len(files)

    def extract(self, file: SourceFile, report: Report) -> list[Passage]:
        from cotag.extractors.text.blocks import group_lines, passage_of
        from cotag.media import open_video, read_photo

        reader = _reader(self.device)
        if file.media.kind == "photo":
            lines = reader.read_photo(read_photo(file.media.path, PHOTO_SIDE).picture)
            return [passage_of(block) for block in group_lines(lines)]
        with open_video(file.media.path) as video:
            return _read_video(video, file, reader, report)


@cache
def _reader(device: str) -> "TextReader":
    from cotag.extractors.text.ocr import TextReader

    return TextReader(gpu=device != "cpu")


def _read_video(
    video: "Video", file: SourceFile, reader: "TextReader", report: Report
) -> list[Passage]:
    from cotag.extractors.text.tracking import TextTracker
    from cotag.media.decoding.rendering import FrameRenderer
    from cotag.media.decoding.sampling import sample_frames
    from cotag.media.framing import shrunk

    sizes = [shrunk(video.info.width, video.info.height, side) for side in (FRAME_SIDE, SMALL_SIDE)]
    render, render_small = (FrameRenderer(*size, video.orientation) for size in sizes)
    tracker = TextTracker(reader, sizes[1][0] / sizes[0][0])
    saved, end = file.resume_at, file.duration or float(video.info.duration)
    for sample in sample_frames(video, file.items, file.resume_at):
        time, image = sample.time, sample.image
        share = time / max(end, time) if time else 0
        if time - saved >= CHECKPOINT:
            report(Checkpoint(share, tracker.take(time), saved := time))
        else:
            report(Checkpoint(share))
        tracker.add(time, render_small(image), sample.is_key, partial(render, image))
    return tracker.take(end)
