import os
import shutil
from fractions import Fraction
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from cotag.errors import CotagError
from cotag.library.indexing import relocation
from cotag.library.store import files, places
from cotag.library.store.database import NotFound
from tests.library.fakes import write_photo
from tests.library.indexed import add_label, colours, contents, index, info, labelled, paths

pytestmark = pytest.mark.usefixtures("decoded")


def test_a_file_and_the_library_are_described(store, media):
    index(store, media)
    add_label(store, "a.jpg")
    add_label(store, "a.jpg")
    (video,) = files.media_files(store, [3, 99]).values()
    assert (video.path, video.online, video.codec) == (media / "trip/c.mp4", True, "h264")
    assert (video.width, video.height, video.duration, video.rate) == (96, 64, 4, Fraction(10))
    held = info(store)
    assert (held.photos, held.videos, held.items, held.labels, held.offline) == (2, 1, 4, 1, {})
    assert held.hours == 4 / 3600


def test_a_missing_folder_is_offline_and_nothing_is_deleted(store, media):
    index(store, media.parent)
    before = contents(store)
    shutil.rmtree(media)
    index(store, media.parent)
    assert contents(store) == before
    assert info(store).offline == {str(media): 3}
    file = files.media_files(store, [3])[3]
    assert (file.online, file.disk) == (False, str(media))


def test_an_unplugged_disk_is_named_and_remembered_beside_a_backup(store, media, monkeypatch):
    mounts = {b"/", os.fsencode(media)}
    monkeypatch.setattr(os.path, "ismount", lambda path: os.fsencode(path) in mounts)
    index(store, media / "trip")
    backup = media.rename(media.with_name("backup"))
    media.mkdir()
    mounts.remove(os.fsencode(media))
    assert info(store).offline == {str(media): 2}
    index(store, backup / "trip")
    assert len(paths(store)) == 4
    assert files.media_files(store, [1])[1].path == backup / "trip/b.png"


def test_remove_forgets_a_folder_but_not_its_neighbours_copies_or_labels(store, media):
    write_photo(media / "trip2/d.jpg", "cyan")
    shutil.copy(media / "trip/b.png", media / "trip_.png")
    index(store, media)
    add_label(store, "trip/c.mp4#2")
    with pytest.raises(NotFound, match="tri"):
        relocation.remove(store, [media / "a.jpg", media / "tri"])
    assert relocation.remove(store, [media / "trip"]) == 1
    assert list(colours(store)) == ["a.jpg", "trip/b.png", "trip2/d.jpg"]
    assert (store.revision("removals"), labelled(store)) == (1, [])
    index(store, media)
    assert labelled(store) == ["trip/c.mp4#2"]


def test_relink_repoints_the_files_that_are_there(store, media):
    index(store, media)
    new = media.rename(media.with_name("new"))
    write_photo(new / "trip/b.png", "red blue white")
    os.utime(new / "a.jpg", (1, 1))
    with pytest.raises(CotagError, match="none of"):
        relocation.relink(store, media, new / "trip")
    assert relocation.relink(store, media, new) == 2
    assert paths(store) == [str(media / "trip/b.png"), str(new / "a.jpg"), str(new / "trip/c.mp4")]
    assert index(store, new).unchanged == 2


def test_relink_to_a_known_copy_or_to_the_same_folder_loses_nothing(store, media):
    copy = shutil.copytree(media, media.with_name("other"))
    index(store, media, copy)
    relocation.relink(store, media, copy)
    relocation.relink(store, copy, copy)
    assert paths(store) == [str(copy / name) for name in ("a.jpg", "trip/b.png", "trip/c.mp4")]


def test_a_folder_that_became_a_link_can_be_relinked_and_removed_by_its_old_name(store, media):
    index(store, media)
    media.symlink_to(media.rename(media.with_name("new")))
    assert relocation.relink(store, media, media.with_name("new")) == 3
    assert relocation.remove(store, [media]) == 3


@pytest.mark.parametrize(
    ("disk", "present", "needed"),
    [
        ("E:\\", [], "E:\\"),
        ("\\\\nas\\film\\", [], "\\\\nas\\film\\"),
        ("E:\\", ["E:\\"], "E:\\2019"),
    ],
)
def test_windows_names_an_unplugged_drive_or_share_or_the_missing_folder(
    monkeypatch, disk, present, needed
):
    windows = SimpleNamespace(ismount=lambda _: True, lexists=lambda at: os.fsdecode(at) in present)
    monkeypatch.setattr(places, "Path", PureWindowsPath)
    monkeypatch.setattr(places, "os", SimpleNamespace(path=windows, fsdecode=os.fsdecode))
    place = places.Place(f"{disk}2019\\trip\\a.mov".encode(), "a.mov", disk.encode(), 1, 1, "a.mov")
    assert place.needs() == needed
