"""The list of formats. A new one is a function `write(job, out)` and a line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, cast

from cotag.output import FileKind

Writer = Callable[..., Iterator[Path]]


@dataclass(frozen=True)
class ExportFormat:
    """Where a format's writer is, and what it writes."""

    writer: str
    """`module.function` in this package. It takes an `ExportJob` and `out`, and yields paths."""
    suffix: str
    kind: FileKind | None = None
    """The only files that it may replace. The writers of `cotag.tables` check their own."""
    shape: Literal["table", "timeline", "per source"] = "table"
    """A timeline takes handles and a rate. With a file per source, `out` is a folder."""

    def load(self) -> Writer:
        """The writer, imported now so that an export pays only for its own libraries."""
        module, function = self.writer.split(".")
        return cast(Writer, getattr(import_module(f"{__package__}.{module}"), function))


def _text(name: str, suffix: str, start: bytes) -> FileKind:
    return FileKind(name, rb"(?s)(\xef\xbb\xbf)?\s*" + start, (suffix, ".txt"))


JSON = _text("a JSON list of items", ".json", rb'\[\s*(\]\s*\Z|\{\s*"id":.*"path":)')
OTIO = _text("an OpenTimelineIO file", ".otio", rb'\{\s*"OTIO_SCHEMA"')
EDL = _text("an edit decision list", ".edl", rb"TITLE:")
FCP7 = _text("a Final Cut Pro 7 XML file", ".xml", rb"<.*<xmeml")
VTT = _text("a WebVTT file", ".vtt", rb"WEBVTT")
SRT = _text("a SubRip file", ".srt", rb"\d+\s+[\d:,.]+ +-->")
TRANSCRIPT = _text("a transcript", ".txt", rb"Transcript\. Written by cotag")
XMP = FileKind("an XMP sidecar", rb"(?s)[^<]{0,64}<.*r\0?d\0?f|\s*\Z", (".xmp",))

FORMATS = {
    "scores": ExportFormat("tables.write_scores", ".csv"),
    "labels": ExportFormat("tables.write_labels", ".csv"),
    "lists": ExportFormat("tables.write_lists", ".csv"),
    "csv": ExportFormat("tables.write_csv", ".csv"),
    "json": ExportFormat("tables.write_json", ".json", JSON),
    "trec": ExportFormat("tables.write_trec", ".txt"),
    "otio": ExportFormat("otio.write", ".otio", OTIO, "timeline"),
    "edl": ExportFormat("edl.write", ".edl", EDL, "timeline"),
    "fcp7": ExportFormat("fcp7.write", ".xml", FCP7, "timeline"),
    "vtt": ExportFormat("subtitles.write_tags", ".vtt", VTT, "per source"),
    "transcript-vtt": ExportFormat("subtitles.write_webvtt", ".vtt", VTT, "per source"),
    "srt": ExportFormat("subtitles.write_subrip", ".srt", SRT, "per source"),
    "txt": ExportFormat("subtitles.write_text", ".txt", TRANSCRIPT, "per source"),
    "xmp": ExportFormat("xmp.write", ".xmp", XMP, "per source"),
}
