"""The stored library of format 1 holds the `media` of the indexing tests, indexed at /archive."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cotag import CotagError, Library
from cotag.library.store import migrations
from cotag.library.store.database import Store
from tests.library.fakes import write_photo

LABELS = [
    ("trip/c.mp4#2", "yellow", 1),
    ("a.jpg", "my favourite", 1),
    ("trip/b.png", "green things", 1),
    ("a.jpg", "sky", 0),
]
KILLED_AT_A_STATEMENT = """
import itertools, os, pathlib, sqlite3, sys
from cotag.library.store.database import Store
connect, statements = sqlite3.connect, itertools.count()
def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), 9))
    return db
sqlite3.connect = traced
import filelock
for last, folder in enumerate(sys.argv[1:]):
    last *= 3
    if not os.fork():
        Store(pathlib.Path(folder), create=False).close()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def stored_library(folder):
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("format-1.db"), folder / "library.db")
    return folder


@pytest.fixture
def folder(tmp_path):
    return stored_library(tmp_path / "library")


def assert_whole(library):
    (hit,) = library.search("yellow", top=1)
    assert (hit.id, hit.start, hit.end, hit.label) == ("trip/c.mp4#2", 2, 4, True)
    assert (hit.path, hit.file.online) == (Path("/archive/trip/c.mp4"), False)
    assert library.search("my favourite", top=1)[0].id == "a.jpg"
    assert library.search("green things", top=1)[0].id == "trip/b.png"
    assert library.label_table().select("id", "concept", "label").rows() == LABELS
    assert library.lists() == {"selects": 1, "reel": 2}
    entries = [(entry.id, entry.start, entry.end) for entry in library.collected("reel")]
    assert entries == [("trip/c.mp4#2", 2.5, 3.5), ("a.jpg", None, None)]
    assert library.thumbnail("a.jpg").startswith(b"\xff\xd8")
    assert Path("/archive") in [folder.path for folder in library.folders()]


def test_a_library_of_format_1_is_read_and_extended(folder, tmp_path):
    with Library(folder) as library:
        assert_whole(library)
        library.index(write_photo(tmp_path / "more/new.png", "cyan"))
        assert_whole(library)
        assert library.search("cyan", top=1)[0].id == "new.png"


def test_a_withdrawn_label_returns_when_its_withdrawal_is_undone(folder):
    with Library(folder) as library:
        library.undo(), library.undo()
        assert ("trip/c.mp4#1", "sky", 1) in library.label_table()[:, :3].rows()


def test_a_read_only_library_opens_whole_and_stays_as_it_is(folder, monkeypatch):
    # Permissions do not bind root, so the faults of a read-only folder are staged.
    monkeypatch.setattr(os, "access", lambda *_: False)
    (folder / "create.lock").mkdir()
    before = (folder / "library.db").read_bytes()
    with Library(folder) as library:
        assert_whole(library)
        with pytest.raises(CotagError, match="readonly"):
            library.judge("a.jpg", "red", True)
    assert (folder / "library.db").read_bytes() == before


def test_the_copies_of_an_older_library_get_ids(folder):
    with closing(sqlite3.connect(folder / "library.db")) as db, db:
        for path, name in [(b"/backup/a.jpg", "a.jpg"), (b"/archive/old/a.jpg", "old/a.jpg")]:
            db.execute("INSERT INTO places VALUES (?, ?, 1, x'2f', 1, 1)", (path, name))
    with Library(folder) as library:
        copies = library.item("old/a.jpg").file.copies
    assert {copy.id: str(copy.path) for copy in copies} == {
        "a.jpg": "/archive/a.jpg",
        "copy-2/a.jpg": "/backup/a.jpg",
        "old/a.jpg": "/archive/old/a.jpg",
    }


def dump(folder):
    Store(folder, create=False).close()
    with closing(sqlite3.connect(folder / "library.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (migrations.FORMAT,)
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {table: db.execute(f"SELECT * FROM {table[0]}").fetchall() for table in tables}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_an_upgrade_that_is_killed_at_any_point_is_finished_by_the_next(folder, tmp_path):
    statements = sum(script.read_text().count(";") + 5 for script in migrations.SCRIPTS[1:])
    folders = [stored_library(tmp_path / str(trial)) for trial in range(statements // 3)]
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, *folders]
    codes = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert codes.count("-9") > len(folders) // 2
    clean = dump(folder)
    assert all(dump(killed) == clean for killed in folders)


def test_the_scripts_are_numbered_without_gaps():
    numbers = [int(script.name.partition("-")[0]) for script in migrations.SCRIPTS]
    assert numbers == list(range(1, migrations.FORMAT + 1))


def test_only_the_store_runs_sql():
    library = Path(migrations.__file__).parents[1]
    outside = set(library.rglob("*.py")) - set(library.glob("store/*.py"))
    words = ("SELECT ", "INSERT ", "UPDATE ", "DELETE ", ".execute(")
    assert [path.name for path in outside if any(w in path.read_text() for w in words)] == []
