import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cotag.errors import CotagError
from cotag.library.store.database import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "odd ?#% name", create=True)) as opened:
        yield opened


def test_a_missing_library_is_an_error_and_stays_missing(tmp_path):
    with pytest.raises(CotagError, match="holds no library"):
        Store(tmp_path / "none", create=False)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 99", "newer cotag"), ("PRAGMA application_id = 7", "not a cotag")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(store, change, message):
    store.close()
    with closing(sqlite3.connect(store.folder / "library.db")) as db:
        db.execute(change)
    before = {path: path.read_bytes() for path in store.folder.iterdir()}
    with pytest.raises(CotagError, match=message):
        Store(store.folder, create=True)
    assert {path: path.read_bytes() for path in store.folder.iterdir()} == before


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (tmp_path / "library.db").write_text("notes " * 100)
    with pytest.raises(CotagError, match="not a database"):
        Store(tmp_path, create=True)
    assert (tmp_path / "library.db").read_text() == "notes " * 100


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.writing():
        store.set_setting("colour", ["red"])
        assert store.setting("colour") == ["red"]
        store.bump(str(1 / 0))
    assert store.setting("colour", "none") == "none"


def test_a_reader_keeps_its_snapshot_while_even_its_own_thread_writes(store):
    with store.reading():
        assert store.revision("places") == 0
        store.bump("places")
        assert store.revision("places") == 0
    assert store.revision("places") == 1


def test_threads_create_one_library_and_lose_no_update(tmp_path):
    def count(_):
        with closing(Store(tmp_path / "new", create=True)) as store:
            for _ in range(10):
                with store.writing():
                    store.set_setting("count", store.setting("count", 0) + 1)
            return store.setting("epoch"), store.setting("count")

    with ThreadPoolExecutor(6) as pool:
        epochs, counts = zip(*pool.map(count, range(6)), strict=True)
    assert len(set(epochs)) == 1
    assert max(counts) == 60


def test_a_full_disk_is_a_message_and_the_store_goes_on(store):
    with pytest.raises(CotagError, match="disk is full"), store.writing() as db:
        db.execute("PRAGMA max_page_count = 1")
        store.set_setting("large", "x" * 1_000_000)
    store.set_setting("large", "x" * 1_000_000)
    assert len(store.setting("large")) == 1_000_000


def test_a_users_own_derived_folder_is_not_taken_over(tmp_path):
    (tmp_path / "derived").mkdir()
    with pytest.raises(CotagError, match="would delete"):
        Store(tmp_path, create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["derived"]


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(CotagError, match=r"needs SQLite 3\.35"):
        Store(tmp_path, create=True)
