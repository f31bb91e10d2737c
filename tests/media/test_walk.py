import os

import pytest

from cotag.errors import CotagError
from cotag.media.walk import find_media


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")


def names(*paths, **options):
    return [media.name for media in find_media(paths, **options).files]


def test_media_are_found_in_order_and_the_rest_counted_or_skipped(tmp_path):
    make(tmp_path, "z.MP4", "b/2.jpg", "b/1.heic", "a.png", "notes.txt", "b/x.TXT", "scan.pdf")
    make(tmp_path, ".hidden.jpg", "._a.png", ".Trashes/1.jpg", "$RECYCLE.BIN/1.jpg", "@eaDir/1.jpg")
    os.mkfifo(tmp_path / "pipe.mp4")
    found = find_media([tmp_path])
    assert [media.name for media in found.files] == ["a.png", "b/1.heic", "b/2.jpg", "z.MP4"]
    assert found.unsupported == {".txt": 2, ".pdf": 1, ".mp4": 1}


def test_a_hidden_path_that_is_asked_for_is_walked(tmp_path):
    make(tmp_path, ".cache/a.jpg", ".b.jpg")
    assert names(tmp_path / ".cache", tmp_path / ".b.jpg") == ["a.jpg", ".b.jpg"]


def test_links_are_followed_once_and_real_names_win(tmp_path):
    make(tmp_path, "in/real/a.jpg", "out/b.jpg")
    (tmp_path / "in/alias").symlink_to("real")
    (tmp_path / "in/real/loop").symlink_to("..")
    (tmp_path / "in/more").symlink_to("../out")
    (tmp_path / "in/self.jpg").symlink_to("self.jpg")
    found = find_media([tmp_path / "in"])
    assert [media.name for media in found.files] == ["real/a.jpg", "more/b.jpg"]
    assert [path.name for path in found.unreadable] == ["self.jpg"]


def test_overlapping_paths_give_each_file_once(tmp_path):
    make(tmp_path, "a.jpg", "sub/b.jpg", "library/c.jpg")
    paths = tmp_path, tmp_path / "sub", tmp_path / "sub/../a.jpg"
    assert names(*paths, skip=tmp_path / "library") == ["a.jpg", "sub/b.jpg"]


def test_a_missing_path_is_an_error_only_if_all_are(tmp_path):
    assert list(find_media([tmp_path, tmp_path / "gone"]).unreadable) == [tmp_path / "gone"]
    with pytest.raises(CotagError, match="gone does not exist"):
        find_media([tmp_path / "gone"])
