"""Damaged derived files and a full disk change no answer."""

import shutil
from types import SimpleNamespace

import pytest

from cotag import Library
from cotag.exports import export
from tests.library.fakes import ColourDetector
from tests.library.painted import painted_library


def answers(folder):
    with Library(folder) as library:
        library.index([], model=ColourDetector())
        found = [library.search(query, all=True) for query in ("red", "blue", "green")]
        return [[(hit.id, round(hit.score, 4)) for hit in hits] for hits in found]


@pytest.mark.parametrize("kept", [0, 0.5, 0.95])
def test_zeroed_derived_files_are_made_again(tmp_path, kept):
    with painted_library(tmp_path) as library:
        library.judge("day/red.png", "red", True)
    before = answers(library.folder)
    for path in (library.folder / "derived").rglob("[!.]*"):
        if path.is_file():
            whole = path.read_bytes()
            path.write_bytes(whole[: int(kept * len(whole))].ljust(len(whole), b"\0"))
    assert answers(library.folder) == before


def test_a_library_on_a_full_disk_is_read_without_writing_a_log(tmp_path, monkeypatch):
    painted_library(tmp_path).close()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with Library(tmp_path / "library") as library:
        assert library.info().items == 9
        assert library.search("green")[0].id == "day/green.png"
        assert export(library, "json", tmp_path / "tags.json")
        assert not list(library.folder.glob("library.db-*"))
