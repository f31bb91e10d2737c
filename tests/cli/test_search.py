"""`search` and `label` with the real model, on the bundled photos."""

import json
import shutil

import pytest
from PIL import Image, ImageOps

from cotag import Library
from cotag.detectors.zero_shot.photos import bundled_photos


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    return {
        name: shutil.copy(
            next(p for p in bundled_photos() if name in p.name), folder / f"{name}.jpg"
        )
        for name in ("cat", "rocket", "coffee")
    }


@pytest.fixture
def library(photos, tmp_path):
    with Library(tmp_path / "library") as made:
        made.index(photos.values())
    return "--library", made.folder


def test_three_photos_answer_what_they_show_and_nothing_else(cli, library, photos):
    (hit,) = json.loads(cli("search", "a rocket launch", *library, "--json").stdout)
    assert hit.pop("score") > 0.5
    assert hit.pop("duplicates") == []
    assert hit.pop("matched")[0]["source"] == "shows"
    assert hit == {"id": "rocket.jpg", "path": str(photos["rocket"]), "start": None, "end": None}
    assert [line.split()[1] for line in cli("search", "cat", *library).stdout.splitlines()] == [
        "cat.jpg"
    ]
    nothing = cli("search", "giraffe", *library, "--json")
    assert (json.loads(nothing.stdout), "--all" in nothing.stderr) == ([], True)
    like = cli("search", "--like", photos["coffee"], *library, "--json").stdout
    assert json.loads(like)[0]["id"] == "coffee.jpg"


def test_a_folder_of_cats_answers_cat(photos, tmp_path):
    cat = Image.open(photos["cat"])
    for turn in range(24):
        ImageOps.crop(cat.rotate(turn - 12), 15 + turn).save(tmp_path / f"{turn}.jpg")
    with Library(tmp_path / "library") as library:
        library.index(tmp_path)
        assert sum(1 + len(hit.duplicates) for hit in library.search("cat", top=None)) == 24
        assert library.search("airplane") == []


def test_label_says_what_it_took_and_undoes_it(cli, library, tmp_path):
    (tmp_path / "labels.csv").write_text("id,cat,Tom\ncat.jpg,0,1\nrocket.jpg,,0\nx.jpg,1,1\n")
    took = cli("label", tmp_path / "labels.csv", *library)
    assert took.stdout == "Took 1 yes and 2 no (batch 1)\nNew concepts: Tom\n"
    assert "x.jpg" in took.stderr
    assert cli("search", "cat", *library).stdout == ""
    assert cli("label", "--undo", *library).stdout.startswith("Undid 1 yes and 2 no")
    assert "cat.jpg" in cli("search", "cat", *library).stdout


def test_a_missing_library_is_named_and_not_made(cli, tmp_path):
    assert "no library" in cli("search", "cat", "--library", tmp_path / "x", fails=True).stderr
    assert not (tmp_path / "x").exists()
