"""A file is still the same file after an edit, and no two files are taken for one."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image

from cotag import CotagError, Library
from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.library.indexing import plan
from tests.library.fakes import ColourDetector, write_photo, write_video
from tests.media.photos.test_formats import dng
from tests.media.recordings import tone, write_sound

pytestmark = pytest.mark.usefixtures("decoded")

PHOTOS = {path.stem: path for path in bundled_photos()}
SHOTS = ["red", "green", "blue", "yellow"]


class Sharper(ColourDetector):
    """Asks for pictures large enough to give thumbnails of the usual size."""

    side = 224

    def embed(self, pictures):
        return super().embed([picture[::4, ::4] for picture in pictures])


class Archive:
    def __init__(self, folder):
        self.media, self.library = folder / "media", Library(folder / "library")
        self.media.mkdir()
        (folder / "lexicon.txt").write_text("good")
        self.options = {"model": Sharper(), "lexicon": folder / "lexicon.txt"}

    def index(self, **options):
        return self.library.index(self.media, **self.options | options)

    def mark(self, *ids):
        self.index()
        for id in ids:
            self.library.judge(id, "good", True)
            self.library.collect("reel", id)

    def marked(self):
        """The ids that carry the label, and the list's entries."""
        labelled = [hit.id for hit in self.library.search("good", all=True) if hit.label]
        entries = self.library.collected("reel")
        return sorted(labelled), [(hit.path.name, hit.start, hit.end) for hit in entries]

    def ids(self):
        return sorted(item.id for item in self.library.items())


@pytest.fixture
def archive(tmp_path):
    made = Archive(tmp_path)
    yield made
    made.library.close()


def save(path, photo="cat", **tags):
    image = Image.open(PHOTOS[photo])
    exif = image.getexif()
    exif.update({{"orientation": 0x0112, "rating": 0x4746}[tag]: v for tag, v in tags.items()})
    path.parent.mkdir(exist_ok=True)
    image.save(path, exif=exif, quality=90)


@pytest.mark.parametrize("name", ["a.jpg", "renamed.jpg"])
@pytest.mark.parametrize("edit", [{"rating": 5}, *({"orientation": n} for n in (2, 3, 6, 7))])
def test_labels_and_entries_follow_an_edited_photo(archive, name, edit):
    save(archive.media / "a.jpg")
    archive.mark("a.jpg")
    (archive.media / "a.jpg").unlink()
    save(archive.media / name, **edit)
    assert archive.index().stranded == []
    assert (archive.ids(), archive.marked()) == (["a.jpg"], (["a.jpg"], [(name, None, None)]))


def test_an_edited_photo_and_its_backup_both_keep_the_label_and_their_ids(archive):
    save(archive.media / "a.jpg")
    save(archive.media / "backup/b.jpg")
    archive.mark("a.jpg")
    save(archive.media / "a.jpg", rating=5)
    archive.index()
    assert archive.library.label_table()["id"].sort().to_list() == ["a.jpg", "backup/b.jpg"]
    assert archive.marked()[1] == [("a.jpg", None, None)]
    assert archive.library.item("backup/b.jpg").file.path == archive.media / "backup/b.jpg"


@pytest.mark.parametrize(
    ("shots", "labelled", "entries"),
    [
        (SHOTS[:3], ["v.mp4#2"], [("v.mp4", 2, 4)]),
        (SHOTS[1:], ["v.mp4#1", "v.mp4#3"], [("v.mp4", 0, 2), ("v.mp4", 4, 6)]),
        ([*SHOTS, "cyan"], ["v.mp4#2", "v.mp4#4"], [("v.mp4", 2, 4), ("v.mp4", 6, 8)]),
        (["cyan", "white"], [], []),
    ],
)
def test_what_a_trimmed_video_still_shows_follows_and_the_rest_is_named_and_kept(
    archive, shots, labelled, entries
):
    path = write_video(archive.media / "v.mp4", SHOTS)
    whole = path.read_bytes()
    archive.mark("v.mp4#2", "v.mp4#4")
    write_video(path, shots)
    stranded, lost = archive.index().stranded, 2 - len(labelled)
    assert archive.marked() == (labelled, entries)
    assert [(s.path, s.labels, s.entries) for s in stranded] == [(path, lost, lost)][:lost]
    assert archive.library.info().stranded == tuple(stranded)
    path.write_bytes(whole)
    archive.index()
    assert archive.marked() == (["v.mp4#2", "v.mp4#4"], [("v.mp4", 2, 4), ("v.mp4", 6, 8)])
    assert archive.library.info().stranded == ()


def test_an_entry_over_several_shots_keeps_its_own_shot_when_the_head_is_trimmed(archive):
    path = write_video(archive.media / "v.mp4", SHOTS)
    archive.index()
    archive.library.collect("reel", "v.mp4#3", 4, 8)
    write_video(path, SHOTS[1:])
    archive.index()
    (entry,) = archive.library.collected("reel")
    assert (entry.id, entry.start, entry.end) == ("v.mp4#2", 2, 6)


@pytest.mark.parametrize("name", ["talk.mov", "renamed.mov"])
def test_an_entry_follows_a_recording_whose_sound_is_the_same(archive, name):
    path = write_sound(archive.media / "talk.mov", tone(300, 5))
    archive.index()
    archive.library.collect("reel", "talk.mov", 1, 2)
    edited = path.read_bytes() + b"\0\0\0\x08free"
    path.unlink()
    (archive.media / name).write_bytes(edited)
    assert archive.index().stranded == []
    assert archive.marked()[1] == [(name, 1, 2)]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_labels_follow_a_half_done_copy_that_is_finished(archive, elsewhere):
    path = write_video(archive.media / "a.mkv", [*SHOTS, "cyan"], seconds=9)
    whole = path.read_bytes()
    if elsewhere:
        shutil.copy(path, archive.media / "b.mkv")
    os.truncate(path, len(whole) * 2 // 3)
    archive.mark("a.mkv#1")
    path.write_bytes(whole)
    assert archive.index().stranded == []
    assert archive.library.label_table().select("start", "end").rows() == [(0, 9)]
    assert [len(marks) for marks in archive.marked()] == [1, 1]


def test_another_picture_takes_over_neither_a_path_nor_a_deleted_file(archive):
    save(archive.media / "a.jpg")
    save(archive.media / "b.jpg", "coins")
    archive.mark("a.jpg", "b.jpg")
    write_photo(archive.media / "a.jpg", "blue")
    (archive.media / "b.jpg").unlink()
    save(archive.media / "c.jpg", "gravel")
    assert [s.path.name for s in archive.index().stranded] == ["a.jpg"]
    assert (archive.ids(), archive.marked()[0]) == (["a.jpg", "b.jpg", "c.jpg"], ["b.jpg"])


def scan(path, colour):
    """A page whose sketched blocks all lie in its white margins."""
    page = Image.new("RGB", (600, 900), "white")
    page.paste(colour, (0, 100, 600, 200))
    path.parent.mkdir(exist_ok=True)
    page.save(path)
    os.utime(path, (1, 1))


def test_scans_of_one_size_and_time_are_no_copies_no_move_and_no_relink(archive, monkeypatch):
    monkeypatch.setattr(plan, "LARGE_BYTES", 0)
    scan(archive.media / "old/1.tif", "red")
    scan(archive.media / "2.tif", "blue")
    assert archive.index().indexed == 2
    shutil.rmtree(archive.media / "old")
    scan(archive.media / "new/1.tif", "green")
    with pytest.raises(CotagError, match="none of"):
        archive.library.relink(archive.media / "old", archive.media / "new")
    assert archive.index().indexed == 1
    assert archive.ids() == ["2.tif", "new/1.tif", "old/1.tif"]


def test_a_copy_has_an_id_of_its_own_that_labels_accept(archive, tmp_path):
    write_video(archive.media / "a/v.mp4", SHOTS[:2])
    shutil.copytree(archive.media / "a", archive.media / "b")
    archive.index()
    (tmp_path / "labels.csv").write_text("id,concept,label\nb/v.mp4#2,good,1\n")
    archive.library.label(tmp_path / "labels.csv")
    archive.library.judge("b/v.mp4#1", "good", False)
    assert archive.library.label_table()[:, :3].rows() == [
        ("a/v.mp4#2", "good", 1),
        ("a/v.mp4#1", "good", 0),
    ]
    (archive.media / "b").rename(archive.media / "c")
    archive.index()
    copies = archive.library.item("a/v.mp4#1").file.copies
    assert [(c.id, c.path.parent.name) for c in copies] == [("a/v.mp4", "a"), ("b/v.mp4", "c")]


def test_proxies_previews_and_halves_of_pairs_belong_to_their_originals(archive, decoded):
    card, photos = archive.media / "XDROOT", archive.media / "My.photoslibrary"
    write_video(card / "Clip/A001.mp4", SHOTS)
    write_video(card / "Sub/A001S03.MP4", SHOTS[:1], seed=1)
    write_video(card / "Sub/A002S03.MP4", ["cyan"])
    write_photo(card / "Thmbnl/A001T01.JPG", "red")
    write_photo(photos / "originals/1/B.jpeg", "purple")
    write_video(photos / "originals/1/B_3.mov", ["purple"])
    write_photo(photos / "resources/derivatives/B_1_105_c.jpeg", "purple", 1)
    write_photo(archive.media / "IMG_1.JPG", "white")
    write_video(archive.media / "IMG_1.MOV", ["grey"])
    report = archive.index()
    names = {item.file.path.name for item in archive.library.items()}
    assert names == {"A001.mp4", "A002S03.MP4", "B.jpeg", "IMG_1.JPG", "IMG_1.MOV"}
    assert (report.indexed, report.items, report.companions) == (5, 8, 3)
    decoded.clear()
    assert (archive.index().companions, decoded) == (3, [])
    (photos / "originals/1/B.jpeg").unlink()
    assert archive.index().indexed == 1


@pytest.mark.parametrize(("tags", "ids"), [({}, ["a.dng"]), ({"rating": 4}, ["a.dng", "a.jpg"])])
def test_the_jpeg_beside_a_raw_file_is_an_item_only_if_it_says_more(archive, tags, ids):
    save(archive.media / "a.jpg", **tags)
    preview = np.asarray(Image.open(PHOTOS["cat"]))
    (archive.media / "a.dng").write_bytes(dng(preview, preview))
    archive.index()
    assert archive.ids() == ids


def test_a_folder_remembers_what_is_excluded_and_drops_it(archive):
    for seed, name in enumerate(["a.jpg", "b.PNG", "Private/c.jpg", "trip/private/d.jpg"]):
        write_photo(archive.media / name, "red", seed)
    archive.index()
    archive.index(exclude=["*.png", "private/"])
    archive.index()
    archive.library.index(archive.media / "trip")
    assert archive.ids() == ["a.jpg"]
    archive.index(exclude=["trip/*"])
    assert archive.ids() == ["Private/c.jpg", "a.jpg", "b.PNG"]
