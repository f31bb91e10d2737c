import numpy as np

from cotag import Library
from cotag.library.scoring import linear, sample
from tests.library.fakes import ColourDetector, write_photo


def test_removing_a_file_from_a_large_library_rescores_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_ITEMS", 8)
    photos = [write_photo(tmp_path / f"{n:02}.png", "red " * n + "blue", n) for n in range(13)]
    with Library(tmp_path / "library") as library:
        library.index(photos, model=ColourDetector())
        (before,) = library.score_tables()
    monkeypatch.setattr(linear, "fit_zero_shot", None)
    with Library(tmp_path / "library") as library:
        library.remove(photos[0])
        (after,) = library.score_tables()
    assert np.array_equal(after.values, before.values[1:])
