"""The extractor of speech."""

import ctypes
import os
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from cotag.errors import CotagError
from cotag.extractors.passages import Passage
from cotag.extractors.protocol import Checkpoint, SourceFile
from cotag.extractors.subtitles import read_subtitles, subtitle_files

if TYPE_CHECKING:
    from cotag.extractors.speech.whisper import Whisper

DEFAULT_MODEL = "openai/whisper-small"
# Two options of glibc's `mallopt`, and the largest value of the first.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, KEPT_BYTES = -1, -3, 2**25


@dataclass(frozen=True)
class SpeechExtractor:
    """Transcribes one file at a time, on all cores. `model` is a Whisper's hub name or folder."""

    model: str = DEFAULT_MODEL
    device: str = "auto"

    name = "speech"
    version = 1
    kinds = ("video", "sound")

    def processes(self, cores: int) -> int:
        return 1

    def prepare(self) -> None:
        from cotag.extractors.speech.models import converted

        converted(self.model)

    def stamps(self, files: Sequence[SourceFile]) -> list[str]:
        # What subtitles cover is not transcribed, so it has to be once they are gone.
        return [self.model + " with subtitles" * bool(found) for found in subtitle_files(files)]

    def extract(
        self, file: SourceFile, report: Callable[[Checkpoint[list[Passage]]], None]
    ) -> list[Passage]:
        _suit_process()
        from cotag.extractors.speech.transcription import BLOCK_SECONDS, transcribe
        from cotag.media.decoding.video import open_container
        from cotag.media.tracks import read_tracks

        share, subtitles = file.resume_at / (file.duration or 1), []

        def pulse() -> None:
            report(Checkpoint(share))

        # The extractor of subtitles reports those that cannot be read.
        with suppress(CotagError):
            subtitles = read_subtitles(file, pulse)
        with open_container(file.media.path) as container:
            blocks = read_tracks(container, file.resume_at, BLOCK_SECONDS)
            whisper = _whisper(self.model, self.device)
            for passages, until in transcribe(blocks, file.resume_at, whisper, subtitles, pulse):
                share = min(until / (file.duration or until or 1), 1)
                report(Checkpoint(share, passages, until))
        return []


def _suit_process() -> None:
    """Settings for CTranslate2 on Linux, made before it loads."""
    # By default its threads spin for so long that a busy machine crawls.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # A decoder gives large blocks back to the system at once, and Whisper frees many a step.
    if platform.libc_ver()[0] == "glibc":
        for option in M_MMAP_THRESHOLD, M_TRIM_THRESHOLD:
            ctypes.CDLL(None).mallopt(option, KEPT_BYTES)


@cache
def _whisper(model: str, device: str) -> "Whisper":
    from cotag.extractors.speech.whisper import Whisper

    return Whisper(model, device)
