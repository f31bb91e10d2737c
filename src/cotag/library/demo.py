"""The demo: a clip made of the bundled photos, tagged, and searched with and without context."""

from dataclasses import dataclass
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageOps

from cotag.detectors.zero_shot.cache import cache_folder
from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.library.library import Library
from cotag.library.records import Filters, Hit, TaggedItem
from cotag.output import replacing

QUERIES = ("a rocket launch", "a hot drink", "person", "a steam train")
TOP, TAGS = 3, 6
SHOT_WIDTH = 23
WIDTH, HEIGHT = 640, 360
RATE = 25
SECONDS_PER_PHOTO = 2
CAPTIONS = {"rocket": "Launch of DSCOVR"}
WRITTEN_QUERY = "DSCOVR"


@dataclass(frozen=True)
class SearchPair:
    """One search on raw scores and on refined ones."""

    query: str
    raw: list[Hit]
    refined: list[Hit]


def demo_folder() -> Path:
    """Where the demo keeps its clip and its own library. Another clip needs another number."""
    return cache_folder() / "demo-2"


def make_clip() -> Path:
    """A video with one shot of each bundled photo, in a folder of its own."""
    path = demo_folder() / "footage" / "sample.mp4"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch, av.open(scratch, "w") as container:
        stream = container.add_stream(
            "libx264", RATE, {"preset": "veryfast"}, width=WIDTH, height=HEIGHT
        )
        for shot, photo in enumerate(bundled_photos()):
            picture = ImageOps.pad(Image.open(photo), (WIDTH, HEIGHT))
            caption = CAPTIONS.get(photo.stem, "")
            ImageDraw.Draw(picture).text((24, 16), caption, "white", font_size=20)
            frame = av.VideoFrame.from_image(picture).reformat(format="yuv420p")
            for number in range(RATE * SECONDS_PER_PHOTO):
                frame.pts = shot * RATE * SECONDS_PER_PHOTO + number
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def list_tags(library: Library, clip: Path) -> list[str]:
    """A line for each shot of the indexed clip: its time, its photo and its tags."""
    shots = library.search(top=None, filters=Filters(clip.parent))
    return [
        f"{_shot(item):{SHOT_WIDTH}}{', '.join(tag.concept for tag in item.tags[:TAGS]) or '-'}"
        for item in library.items(ids=[shot.id for shot in shots])
    ]


def compare_searches(library: Library, clip: Path) -> list[SearchPair]:
    """For a few queries, the model's own best shots of the indexed clip, and cotag's hits."""

    def search(query: str, raw: bool) -> list[Hit]:
        return library.search(query, top=TOP, raw=raw, all=raw, filters=Filters(clip.parent))

    return [SearchPair(query, search(query, True), search(query, False)) for query in QUERIES]


def search_writing(library: Library, clip: Path) -> list[Hit]:
    """The best shots of the indexed clip for a word of its caption."""
    return library.search(f"text:{WRITTEN_QUERY}", top=TOP, filters=Filters(clip.parent))


def describe(hit: Hit) -> str:
    """A hit in the clip: its score, its time, and the photo that it shows."""
    return f"{hit.score:.3f}  {_shot(hit)}"


def _shot(item: Hit | TaggedItem) -> str:
    photo = bundled_photos()[round((item.start or 0) / SECONDS_PER_PHOTO)]
    return f"{item.start:2.0f}-{item.end:2.0f} s  {photo.stem}"
