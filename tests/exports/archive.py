"""Fixtures: a small library of coloured photos and videos, new for each test."""

import shutil

import pytest

from cotag import Library
from tests.library.fakes import (
    COLOURS,
    ColourDetector,
    painted,
    write_photo,
    write_video,
)
from tests.library.worded import add, said
from tests.media import clips

PHOTOS = {"red": 24, "green": 14, "blue": 14, "yellow": 14}


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """Nothing here is purple, cyan, white or grey."""
    folder = tmp_path_factory.mktemp("media")
    for seed, (colour, count) in enumerate(PHOTOS.items()):
        for number in range(count):
            write_photo(folder / f"{colour}{number}.png", colour, 100 * seed + number)
    write_video(folder / "clip.mp4", ["red", "green", "blue"])
    stills = [painted("green", 1)] * 50 + [painted("yellow", 2)] * 50
    clips.write_video(folder / "old.mpg", stills)
    (folder / "broken.mov").write_text("not a video")
    (folder / "lexicon.txt").write_text("\n".join(COLOURS))
    return folder


@pytest.fixture(scope="session")
def fill(media):
    def fill(library):
        report = library.index([media], lexicon=media / "lexicon.txt", model=ColourDetector())
        add(library, "clip.mp4#1", said("Hello there.", 0.5, 1.5), said("Goodbye.", 4.5, 5.5))
        return report

    return fill


@pytest.fixture(scope="session")
def indexed(fill, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("indexed")) as library:
        fill(library)
    return library.folder


@pytest.fixture
def library(indexed, tmp_path):
    with Library(shutil.copytree(indexed, tmp_path / "library")) as copy:
        yield copy
