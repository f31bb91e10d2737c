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


def test_a_reader_takes_no_sample_of_rows_that_came_after_it(tmp_path, monkeypatch):
    photos = [write_photo(tmp_path / f"{n}.png", "red " * n + "blue", n) for n in range(8)]
    with Library(tmp_path / "library") as reader, Library(tmp_path / "library") as writer:
        writer.index(photos[:4], model=ColourDetector())
        before = writer.search("a blue wall", all=True)
        with reader._snapshot():
            writer.index(photos, model=ColourDetector())
            monkeypatch.setattr(sample, "activity", lambda _: True)
            assert reader.search("a blue wall", all=True) == before
