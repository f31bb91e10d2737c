"""The list of formats. A new one is a function `write(job, out)` and a line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, cast

Writer = Callable[..., Iterator[Path]]


@dataclass(frozen=True)
class ExportFormat:
    """Where a format's writer is, and what it writes."""

    writer: str
    """`module.function` in this package. It takes an `ExportJob` and `out`, and yields paths."""
    suffix: str
    shape: Literal["table", "timeline", "per source"] = "table"
    """A timeline takes handles and a rate. With a file per source, `out` is a folder."""

    def load(self) -> Writer:
        """The writer, imported now so that an export pays only for its own libraries."""
        module, function = self.writer.split(".")
        return cast(Writer, getattr(import_module(f"{__package__}.{module}"), function))


FORMATS = {
    "scores": ExportFormat("tables.write_scores", ".csv"),
    "labels": ExportFormat("tables.write_labels", ".csv"),
    "csv": ExportFormat("tables.write_csv", ".csv"),
    "json": ExportFormat("tables.write_json", ".json"),
    "trec": ExportFormat("tables.write_trec", ".txt"),
    "otio": ExportFormat("otio.write", ".otio", "timeline"),
    "edl": ExportFormat("edl.write", ".edl", "timeline"),
    "fcp7": ExportFormat("fcp7.write", ".xml", "timeline"),
    "vtt": ExportFormat("vtt.write", ".vtt", "per source"),
    "xmp": ExportFormat("xmp.write", ".xmp", "per source"),
}
