"""Which folders a server shows, and how it watches them."""

import time
from contextlib import closing, contextmanager

import pytest
from fastapi.testclient import TestClient

from cotag.web import indexer
from cotag.web.access import Access
from cotag.web.app import create_app
from tests.library.fakes import write_photo


@contextmanager
def shared(library, *folders):
    """A client of a server that other machines can reach."""
    access = Access.on("192.0.2.7", library.folder, folders=folders)
    bearer = {"Authorization": f"Bearer {access.token}"}
    with TestClient(create_app(library, access), "http://192.0.2.7/api", headers=bearer) as client:
        yield client


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def disk(tmp_path):
    for name in ("open/b", "open/A", "open/.hidden", "open-not", "private"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "open" / "way out").symlink_to(tmp_path / "private")
    return tmp_path


def test_on_loopback_the_owner_browses_any_folder(client, disk):
    listing = client.get("/api/disk", params={"path": disk / "open"}).json()
    assert listing["parent"] == str(disk)
    assert listing["folders"] == [str(disk / "open" / name) for name in ("A", "b", "way out")]
    assert client.get("/api/disk", headers={"Authorization": ""}).status_code == 401
    assert client.get("/api/disk", params={"path": disk / "none"}).status_code == 400


def test_off_loopback_only_the_folders_named_at_start_are_open(library, media, disk):
    with shared(library, disk / "open") as client:
        assert client.get("disk").json()["folders"] == [str(disk / "open")]
        listing = client.get("disk", params={"path": disk / "open"}).json()
        assert (listing["parent"], len(listing["folders"])) == (None, 2)
        for name in ("private", "open-not", "open/..", "open/way out", "none", media):
            path = str(disk / name)
            answers = [
                client.get("disk", params={"path": path}),
                client.post("folders", json={"path": path}),
                client.patch("folders", json={"path": path, "watched": True}),
                client.delete("folders", params={"path": path}),
                client.post("relink", json={"old": str(media), "new": path}),
            ]
            assert {answer.status_code for answer in answers} == {403}, name
    with shared(library) as client:
        assert client.get("disk").status_code == 403
        assert client.get("disk", params={"path": disk}).status_code == 403


def test_only_watched_folders_pick_up_new_files_and_only_once(library, tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "WATCH_SECONDS", 0.02)
    monkeypatch.setattr(indexer, "WATCH_SHARE", 1)
    watched, other = (tmp_path / name for name in ("watched", "other"))
    for seed, folder in enumerate((watched, other)):
        write_photo(folder / f"old{seed}.png", "cyan", seed)
    library.index([watched, other])
    library.watch(watched)
    library.index([watched], exclude=["*.jpg"])
    write_photo(other / "ignored.png", "purple", 1)
    with closing(indexer.BackgroundIndexer(library)) as background:
        wait_until(lambda: background.run.report)
        write_photo(tmp_path / "new.png", "purple", 2).rename(watched / "new.png")
        wait_until(lambda: background.run.number == 2 and background.run.report)
        time.sleep(0.3)
        assert (background.run.number, background.run.report.indexed) == (2, 1)
        (watched / "new.png.xmp").touch()
        wait_until(lambda: background.run.number == 3 and background.run.report)
    assert [hit.id for hit in library.search("purple")] == ["new.png"]


def test_a_relinked_folder_stays_watched(library, tmp_path):
    folder = write_photo(tmp_path / "card" / "a.png", "purple").parent
    library.index([folder])
    library.watch(folder)
    library.relink(folder, folder.rename(tmp_path / "moved"))
    assert [each.path.name for each in library.folders() if each.watched] == ["moved"]
