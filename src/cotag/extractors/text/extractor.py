"""The extractor of on-screen text."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING

from cotag.extractors.passages import Passage
from cotag.extractors.protocol import Checkpoint, SourceFile

if TYPE_CHECKING:
    from cotag.extractors.text.ocr import TextReader
    from cotag.media.decoding.video import Frame, Video

Report = Callable[[Checkpoint[list[Passage]]], None]

# The shorter side, in pixels, at which photos and frames are read, and frames are compared.
PHOTO_SIDE, FRAME_SIDE, SMALL_SIDE = 1440, 1080, 240
# Seconds between the frames that are compared, and of video between checkpoints.
STEP, CHECKPOINT = 0.5, 60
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
            lines = reader.read(read_photo(file.media.path, PHOTO_SIDE).picture)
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
    from cotag.media.framing import shrunk

    sizes = [shrunk(video.info.width, video.info.height, side) for side in (FRAME_SIDE, SMALL_SIDE)]
    render, render_small = (FrameRenderer(*size, video.orientation) for size in sizes)
    tracker = TextTracker(reader, sizes[1][0] / sizes[0][0])
    keys = deque(key for _, _, key in file.items if key >= file.resume_at)
    due = saved = end = file.resume_at
    for frame in _frames_from(video, file.resume_at):
        start, end = max(float(frame.start), file.resume_at), float(frame.end)
        key = bool(keys) and keys[0] < end - 1e-4
        while keys and keys[0] < end - 1e-4:
            keys.popleft()
        if not key and end <= due:
            continue
        due, share = start + STEP, min(start / (file.duration or end), 1)
        if start - saved >= CHECKPOINT:
            report(Checkpoint(share, tracker.take(start), saved := start))
        else:
            report(Checkpoint(share))
        tracker.add(start, render_small(frame.image), key, partial(render, frame.image))
    return tracker.take(end)


def _frames_from(video: "Video", start: float) -> Iterator["Frame"]:
    from cotag.media import open_video

    if not start:
        yield from video.frames(sparse=True)
        return
    next(video.frames())
    with open_video(video.path) as again:
        found = again.seek(video.origin or Fraction(0), Fraction(start))
        again.skip_until(again.info.duration)
        yield from found or ()
    if found is None:
        with open_video(video.path) as again:
            yield from again.frames(sparse=True)
