import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.extractors.text.blocks import group_lines, passage_of
from cotag.extractors.text.ocr import TextReader
from tests.extractors.text.writing import written
from tests.media.clips import scene

BACKGROUND = np.asarray(Image.fromarray(scene(1, (160, 90))).resize((1280, 720))) // 2 + 40


@pytest.fixture(scope="module")
def reader():
    return TextReader()


def blocks(reader, picture):
    return [passage_of(block).text for block in group_lines(reader.read_photo(picture))]


def test_large_and_small_text_is_read_in_blocks(reader):
    picture = written(BACKGROUND, "FLOOD", (60, 40), 160)
    picture = written(picture, "Maria Lopez\nHarbour master", (700, 560), 24)
    assert blocks(reader, picture) == ["FLOOD", "Maria Lopez\nHarbour master"]


@pytest.mark.parametrize("angle", [-25, 20, -90])
def test_slanted_text_is_read(reader, angle):
    picture = Image.fromarray(written(BACKGROUND, "Lighthouse", (480, 320), 60)).rotate(angle)
    assert blocks(reader, np.asarray(picture)) == ["Lighthouse"]


def test_pictures_without_text_are_hardly_searched_in_detail(reader, monkeypatch):
    searched, detect = [], reader._detect

    def counting(picture, scale):
        searched.append(picture[..., 0].size * scale**2)
        return detect(picture, scale)

    monkeypatch.setattr(reader, "_detect", counting)
    photos = [path for path in bundled_photos() if path.stem in ("cat", "coffee", "grass")]
    for path in photos:
        assert blocks(reader, np.asarray(Image.open(path).resize((960, 720)))) == []
    assert sum(searched) < 0.5 * len(photos) * 960 * 720


def test_the_small_print_of_a_page_is_read(reader):
    page = Image.new("RGB", (1440, 1920), "white")
    lines = "\n".join(["the harbour wall was mended after the winter storms had passed"] * 12)
    ImageDraw.Draw(page).text((300, 600), lines, "black", ImageFont.load_default(18))
    assert blocks(reader, np.asarray(page)) == [lines]


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (5000, 3)])
def test_odd_shapes_have_no_text(reader, shape):
    assert reader.read_photo(np.zeros((*shape, 3), np.uint8)) == []
