"""A stand-in for a library that holds plain records, such as films of hours that need no media."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from pathlib import Path

from cotag.library.records import ConceptSummary, Hit, Match, MediaFile, Tag, TaggedItem

FILM = Fraction(24000, 1001)
NTSC = Fraction(30000, 1001)

numbers = count(1)


def video(name="film.mov", rate=25, seconds=7200, folder="/media", **facts):
    rate = Fraction(rate)
    return MediaFile(
        **{
            "number": next(numbers), "id": name, "kind": "video", "path": Path(folder, name),
            "disk": "/", "online": True, "width": 1920, "height": 1080, "recorded": None,
            "duration": round(seconds * rate) / rate, "rate": rate, "codec": "prores",
        } | facts
    )  # fmt: skip


def photo(name="photo.jpg", folder="/media", tags=("cat",), **facts):
    file = MediaFile(next(numbers), name, "photo", Path(folder, name), "/", True, 40, 30, None)
    file = replace(file, **facts)
    return TaggedItem(name, file, None, None, tuple(Tag(tag, 0.9, None) for tag in tags))


def shots(file, spans, tags=("crowd", "night")):
    """An item for each pair of first frame and frame after the last."""
    tagged = tuple(Tag(tag, 0.9, None) for tag in tags)
    return [
        TaggedItem(f"{file.id}#{n}", file, float(start / file.rate), float(end / file.rate), tagged)
        for n, (start, end) in enumerate(spans, start=1)
    ]


@dataclass
class FakeLibrary:
    """Every search finds all items, the last first."""

    contents: list[TaggedItem] = field(default_factory=list)

    def items(self, file=None, *, raw, ids=None):
        chosen = (item for item in self.contents if ids is None or item.id in ids)
        return (item for item in chosen if file in (None, item.file.number))

    def sidecar_templates(self, files):
        return {}

    def item_count(self):
        return len(self.contents)

    def concepts(self):
        return [ConceptSummary(name, "", (), 0, 0, 0) for name in ("cat", "dog", "leopard")]

    def search(self, query, top, **options):
        why = (Match("shows", query), Match("said", "a\nb"))
        ranked = enumerate(reversed(self.contents), start=1)
        return [Hit(i.id, i.file, i.start, i.end, 1 / rank, None, why) for rank, i in ranked][:top]

    def owns(self, path):
        return False
