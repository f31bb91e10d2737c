"""A burst is one hit, and no item is lost by that."""

import json

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from cotag import Library
from cotag.exports import export
from cotag.library.search import ranking
from tests.library.fakes import COLOURS, ColourDetector
from tests.library.painted import ids

BURST = {f"burst-{frame}.jpg" for frame in range(4)}


def scene(seed):
    """All scenes are equally red, so only their detail tells them apart."""
    cells = np.random.default_rng(seed).integers(150, 256, (12, 16, 1)) * [1, 0, 0]
    return Image.fromarray(cells.astype(np.uint8)).resize((320, 240), Image.Resampling.BICUBIC)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bursts")
    (media := folder / "media").mkdir()
    for frame in range(4):
        moved = scene(0).crop((4 * frame, 3 * frame, 300 + 4 * frame, 225 + 3 * frame))
        exposed = ImageEnhance.Brightness(moved).enhance(1 - frame / 30)
        exposed.reduce(1 + frame % 2).save(media / f"burst-{frame}.jpg", quality=90 - 10 * frame)
    for seed in range(1, 6):
        scene(seed).save(media / f"other-{seed}.jpg")
    (folder / "lexicon.txt").write_text("\n".join(COLOURS))
    with Library(folder / "library") as made:
        made.index(media, lexicon=folder / "lexicon.txt", model=ColourDetector())
        yield made


@pytest.mark.parametrize("query", ["red", "NOT blue"])
def test_a_burst_shows_once_under_its_best_picture(library, query):
    hits, every = library.search(query), ids(library.search(query, fold=False))
    (burst,) = (hit for hit in hits if hit.duplicates)
    assert [burst.id, *burst.duplicates] == [id for id in every if id in BURST]
    assert (len(hits), len(every)) == (6, 9)


@pytest.mark.parametrize("window", [3, 7, 1000])
def test_pages_add_up_to_all_hits(library, monkeypatch, window):
    monkeypatch.setattr(ranking, "WINDOW", window)
    pages = [hit for at in range(0, 12, 2) for hit in library.search("red", top=2, offset=at)]
    assert pages == library.search("red", top=None)
    assert len({id for hit in pages for id in (hit.id, *hit.duplicates)}) == 9


def test_exports_listings_and_full_rankings_have_every_item(library, tmp_path):
    (file,) = export(library, "json", tmp_path / "hits.json", query="red")
    assert len(json.loads(file.read_text())) == 9
    assert len(library.search()) == len(library.search("red", all=True)) == 9


def test_a_rejected_picture_is_no_duplicate_of_a_hit(library):
    library.judge("burst-1.jpg", "red", False)
    (burst,) = (hit for hit in library.search("red") if hit.duplicates)
    library.undo()
    assert {burst.id, *burst.duplicates} == BURST - {"burst-1.jpg"}
