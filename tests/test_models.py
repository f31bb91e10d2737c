"""A caller's own model, known by its name."""

import numpy as np
import pytest

import cotag
from cotag.detectors import Concept, ConceptLogits
from cotag.models import open_detector
from tests.library.fakes import write_photo


class Redness:
    name = identity = "redness"
    side, batch = 32, 4
    lexicon = (Concept("warm"), Concept("cold"))

    def score(self, pictures):
        logits = np.outer([picture[..., 0].mean() - 128 for picture in pictures], [0.1, -0.1])
        return ConceptLogits(logits, logits)


def test_a_registered_scorer_indexes_and_is_opened_again_by_name(tmp_path):
    for colour in ("red", "blue"):
        write_photo(tmp_path / f"media/{colour}.png", colour)
    registered = cotag.register_model("redness", lambda device: Redness())
    with registered, cotag.Library(tmp_path / "library") as library:
        library.index(tmp_path / "media", model="redness")
        assert [hit.id for hit in library.search("cold")] == ["blue.png"]
        assert library.search("", like=tmp_path / "media/red.png")[0].id == "red.png"
    with pytest.raises(cotag.CotagError, match="redness"):
        open_detector("redness")


def test_an_installed_package_can_offer_a_model(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cotag.models]\nmine = string:capwords\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert open_detector("mine", "cpu") == "Cpu"
