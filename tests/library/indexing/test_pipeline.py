import hashlib
import io
import os
import shutil
import threading
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from cotag.errors import CotagError
from cotag.extractors.pictures import reading
from cotag.library import overview
from cotag.library.indexing import plan
from cotag.library.store.database import Store
from cotag.library.store.lock import WAITING
from tests.library.fakes import ColourDetector, write_photo, write_video
from tests.library.indexed import add_label, colours, contents, index, info, labelled, paths, query

pytestmark = pytest.mark.usefixtures("decoded")

ALL = {"a.jpg": "red", "trip/b.png": "green", "trip/c.mp4#1": "blue", "trip/c.mp4#2": "yellow"}


def test_files_become_items_with_times_thumbnails_and_fingerprints(store, media):
    (media / "notes.txt").touch()
    report = index(store, media)
    assert (report.indexed, report.items, report.unsupported) == (3, 4, {".txt": 1})
    assert colours(store) == ALL
    assert query(store, "SELECT start, end FROM items") == [(None, None)] * 2 + [(0, 2), (2, 4)]
    for id, mark in query(store, "SELECT id, fingerprint FROM files"):
        assert mark == hashlib.sha256((media / id).read_bytes()).hexdigest()[:32]
    for (jpeg,) in query(store, "SELECT jpeg FROM thumbnails"):
        assert Image.open(io.BytesIO(jpeg)).size == (48, 32)
    assert store.setting("model")["dimensions"] == 8


def test_a_second_run_opens_neither_a_file_nor_the_model(store, media, decoded):
    index(store, media)
    before = contents(store)
    # The library's model cannot be opened by its name.
    assert index(store, media, model=None).unchanged == 3
    assert len(decoded) == 3
    assert contents(store) == before


def test_moved_touched_and_copied_files_are_not_decoded_again(store, media, decoded):
    index(store, media)
    (media / "trip").rename(media / "holiday")
    os.utime(media / "a.jpg", (1, 1))
    shutil.copy(media / "a.jpg", media / "copy.jpg")
    assert index(store, media).recognised == 4
    assert len(decoded) == 3
    assert colours(store) == ALL
    names = ["a.jpg", "copy.jpg", "holiday/b.png", "holiday/c.mp4"]
    assert paths(store) == [str(media / name) for name in names]


def test_copies_in_one_run_are_one_file(store, media, decoded):
    shutil.copytree(media / "trip", media / "zz backup")
    report = index(store, media)
    assert (report.indexed, report.recognised, len(decoded), len(paths(store))) == (3, 2, 3, 5)
    assert colours(store) == ALL


def test_files_that_swap_names_keep_their_ids(store, media, decoded):
    other = write_photo(media / "z.jpg", "cyan")
    index(store, media)
    for old, new in [("a.jpg", "t"), ("z.jpg", "a.jpg"), ("t", "z.jpg")]:
        (media / old).rename(media / new)
    os.utime(other, (1, 1))
    assert index(store, media).recognised == 2
    assert colours(store) == ALL | {"z.jpg": "cyan"}
    assert len(decoded) == 4


@pytest.mark.parametrize("large", [False, True])
def test_files_that_differ_only_between_the_sketched_blocks_are_told_apart(
    store, tmp_path, monkeypatch, large
):
    if large:
        monkeypatch.setattr(plan, "LARGE_BYTES", 0)
    for number in range(3):
        image = Image.new("RGB", (600, 600), "red")
        image.putpixel((0, 100), (number, 0, 0))
        image.save(tmp_path / f"{number}.bmp")
        os.utime(tmp_path / f"{number}.bmp", (number * large, number * large))
        if number:
            index(store, tmp_path)
    assert query(store, "SELECT count(*), count(DISTINCT sketch) FROM files") == [(3, 1)]


def test_a_large_compressed_file_that_moved_is_not_read_whole(store, tmp_path, monkeypatch):
    (media := tmp_path / "media").mkdir()
    noise = np.random.default_rng(0).integers(0, 255, (1200, 1200, 3), np.uint8)
    Image.fromarray(noise).save(media / "noise.jpg", optimize=True)
    index(store, media)
    monkeypatch.setattr(plan, "LARGE_BYTES", 0)
    monkeypatch.setattr(plan, "fingerprint", lambda path: pytest.fail(f"read {path}"))
    assert index(store, media.rename(media.with_name("moved"))).recognised == 1


def test_a_changed_file_keeps_its_id_and_only_an_unchanged_look_keeps_its_labels(store, media):
    index(store, media / "trip")
    add_label(store, "b.png")
    add_label(store, "c.mp4#1")
    Image.open(media / "trip/b.png").save(media / "trip/b.png", dpi=(300, 300))
    write_video(media / "trip/c.mp4", ["white", "purple"])
    assert index(store, media).indexed == 3
    expected = {"a.jpg": "red", "b.png": "green", "c.mp4#1": "white", "c.mp4#2": "purple"}
    assert colours(store) == expected
    assert labelled(store) == ["b.png"]
    assert query(store, "SELECT count(*) FROM labels") == [(2,)]
    assert store.revision("removals") > 0


def test_clashing_names_gain_a_prefix(store, tmp_path):
    card = tmp_path / "card"
    for turn, colour in enumerate(["red", "green", "blue"]):
        write_photo(tmp_path / str(turn) / card.name / "DCIM/1.jpg", colour)
    index(store, *sorted(tmp_path.glob("*/card")))
    assert list(colours(store)) == ["DCIM/1.jpg", "card/DCIM/1.jpg", "card-2/DCIM/1.jpg"]


def test_a_name_that_is_not_utf8_gets_a_readable_id(store, tmp_path):
    path = write_photo(tmp_path / os.fsdecode(b"caf\xe9.jpg"), "red")
    (tmp_path / os.fsdecode(b"vid\xe9.mp4")).write_text("no video")
    assert len(index(store, tmp_path).problems) == 1
    assert colours(store) == {"caf\\xe9.jpg": "red"}
    assert paths(store) == [str(path)]


def test_unreadable_files_are_reported_until_they_are_mended_or_gone(store, media):
    (media / "empty.jpg").touch()
    (media / "text.mp4").write_text("no video")
    report = index(store, media)
    assert colours(store) == ALL
    assert [problem.path.name for problem in report.problems] == ["empty.jpg", "text.mp4"]
    assert report.problems[0].cause == "the file is empty"
    assert info(store).problems == tuple(report.problems)
    write_photo(media / "empty.jpg", "cyan")
    (media / "text.mp4").unlink()
    index(store, media)
    assert info(store).problems == ()


def test_a_file_that_breaks_keeps_its_items(store, media):
    index(store, media)
    (media / "a.jpg").write_text("overwritten")
    assert len(index(store, media).problems) == 1
    assert colours(store) == ALL


def test_a_truncated_video_is_indexed_in_part_and_says_so(store, tmp_path):
    path = write_video(tmp_path / "cut.mkv", ["red", "green", "blue", "white", "cyan"], seconds=9)
    os.truncate(path, path.stat().st_size * 2 // 3)
    (problem,) = index(store, path).problems
    assert problem.partial
    assert colours(store)["cut.mkv#1"] == "red"
    assert info(store).problems == (problem,)


def test_a_file_that_is_still_growing_is_left_for_the_next_run(store, media, monkeypatch):
    def grow(path, size):
        with path.open("ab") as file:
            return str(file.write(b"more"))

    monkeypatch.setattr(reading, "sketch", grow)
    assert "changed while" in index(store, media / "a.jpg").problems[0].cause
    assert colours(store) == {}


class Recording(ColourDetector):
    def __init__(self, batch=1):
        super().__init__(batch=batch)
        self.sizes = []

    def embed(self, pictures):
        self.sizes.append(len(pictures))
        return super().embed(pictures)


def test_a_repeated_keyframe_is_embedded_once(store, tmp_path):
    detector = Recording()
    index(store, write_video(tmp_path / "talk.mp4", ["red", "blue"] * 3), model=detector)
    assert list(colours(store).values()) == ["red", "blue"] * 3
    assert sum(detector.sizes[1:]) == 2


def test_pictures_of_many_files_share_a_batch(store, tmp_path, monkeypatch):
    monkeypatch.setattr("cotag.extractors.pictures.encoder.GATHER_SECONDS", 60)
    for number in range(32):
        write_photo(tmp_path / f"{number}.png", "red", number)
    detector = Recording(batch=16)
    index(store, tmp_path, model=detector)
    assert detector.sizes[1:] == [16, 16]


def test_a_fault_of_the_detector_ends_the_run_and_blames_no_file(store, media):
    class Broken(ColourDetector):
        def embed(self, pictures):
            if pictures[0].any():
                raise CotagError("out of memory")
            return super().embed(pictures)

    with pytest.raises(CotagError, match="out of memory"):
        index(store, media, model=Broken())
    assert info(store).problems == ()


def test_progress_reaches_its_totals_and_others_see_the_run(store, media):
    stages, seen = {}, []

    def progress(stage, done, total):
        assert stages.get(stage, (0,))[0] <= done <= total
        stages[stage] = done, total

    index(store, media, progress=progress, on_items=lambda: seen.append(overview.activity(store)))
    megabytes = (media / "trip/c.mp4").stat().st_size / 1e6
    assert stages == {"Indexing photos": (2, 2), "Indexing video (MB)": (megabytes, megabytes)}
    assert seen[0].total == 3
    assert overview.activity(store) is None


def test_a_second_run_waits_for_the_first(store, media):
    waiting, reports = threading.Event(), []

    def second():
        with closing(Store(store.folder, create=True)) as other:
            progress = lambda stage, *_: stage == WAITING and waiting.set()  # noqa: E731
            reports.append(index(other, media, progress=progress))

    thread = threading.Thread(target=second)
    index(store, media, on_items=lambda: (thread.start(), waiting.wait(60)))
    thread.join()
    assert waiting.is_set()
    assert reports[0].unchanged == 3
    assert colours(store) == ALL
