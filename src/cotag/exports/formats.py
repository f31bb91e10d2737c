"""The formats' names and usual suffixes. Each is written by the module of its name."""

from typing import Literal

Format = Literal["scores", "labels", "csv", "json", "vtt", "otio", "edl", "fcp7", "xmp", "trec"]

SUFFIXES: dict[Format, str] = {
    "scores": ".csv",
    "labels": ".csv",
    "csv": ".csv",
    "json": ".json",
    "vtt": ".vtt",
    "otio": ".otio",
    "edl": ".edl",
    "fcp7": ".xml",
    "xmp": ".xmp",
    "trec": ".txt",
}
TIMELINES: tuple[Format, ...] = ("otio", "edl", "fcp7")
