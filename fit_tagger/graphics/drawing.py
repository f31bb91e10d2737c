"""Draws every kind of picture into a folder.

Every picture has its own seed, taken from its name. All names and news in them are invented.
"""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from fit_tagger.graphics.broadcasts import (
    advertisement,
    atlas,
    blurred,
    logo,
    news,
    old_film,
    poster,
    scoreboard,
    security,
    split,
    subtitles,
    weather,
)
from fit_tagger.graphics.canvas import (
    HEIGHT,
    SAVED_HEIGHT,
    Canvas,
)
from fit_tagger.graphics.pages import (
    bars,
    black,
    chart,
    closing,
    diagram,
    document,
    plain,
    screenshot,
    slide,
    title,
)

KINDS: tuple[tuple[Callable[[Canvas, int], None], int], ...] = (
    (black, 7), (plain, 6), (bars, 6), (title, 9), (closing, 7), (chart, 8), (diagram, 6),
    (document, 6), (slide, 7), (screenshot, 6), (atlas, 7), (weather, 7), (logo, 6), (poster, 5),
    (advertisement, 6), (scoreboard, 6), (news, 8), (subtitles, 7), (split, 6), (blurred, 6),
    (old_film, 6), (security, 6),
)  # fmt: skip


def draw_all(folder: Path, photos: Path) -> list[Path]:
    """Draw every picture into `folder`, with backgrounds from the COCO images in `photos`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for draw, count in KINDS:
        for i in range(count):
            name = f"{draw.__name__}_{i}"
            canvas = Canvas(name, photos, wide=i % 3 != 1 and draw is not old_film)
            draw(canvas, i)
            size = (round(canvas.width * SAVED_HEIGHT / HEIGHT), SAVED_HEIGHT)
            paths.append(folder / f"{name}.jpg")
            canvas.image.resize(size, Image.Resampling.LANCZOS).save(paths[-1], quality=85)
    return paths
