"""The library's database: opening it, and transactions from any thread or process."""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from cotag.errors import CotagError

FORMAT = 1
DERIVED = "derived"
APPLICATION_ID = int.from_bytes(b"cotg")
BUSY_SECONDS = 600
# SQLite's usual 4 kB page holds two embeddings and wastes a quarter of itself.
PAGE_BYTES = 16384
FAULTS_OF_THE_FILE = (
    "SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_CORRUPT", "SQLITE_FULL", "SQLITE_IOERR",
    "SQLITE_NOTADB", "SQLITE_PERM", "SQLITE_READONLY",
)  # fmt: skip


class NotFound(CotagError):
    """The library has no item, file or list of that name."""


def library_folder(given: str | os.PathLike[str] | None) -> Path:
    """The folder given, else `$COTAG_LIBRARY`, else the user's data folder."""
    if folder := given or os.environ.get("COTAG_LIBRARY"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("cotag", appauthor=False)


class _Open(threading.local):
    """The innermost transaction of a thread."""

    db: sqlite3.Connection | None = None
    writes = False


class Store:
    """`library.db` in a folder. Readers never wait, and writers take turns.

    A transaction belongs to the thread that began it, so a generator must not yield inside one.
    """

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.folder = folder.absolute()
        self._path = self.folder / "library.db"
        self._log = self.folder / "library.db-wal"
        self._idle: list[sqlite3.Connection] = []
        self._open = _Open()
        try:
            if self._is_library():
                return
            if not create:
                raise CotagError(f"{folder} holds no library yet; make one with `cotag index`")
            self._create()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the library: the thread's open transaction, if it has one."""
        if self._open.db:
            yield self._open.db
        else:
            with self._transaction(writes=False) as db:
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk once the outermost `writing` block has ended."""
        if self._open.db and self._open.writes:
            yield self._open.db
        else:
            with self._transaction(writes=True) as db:
                yield db

    def setting(self, name: str, default: Any = None) -> Any:
        """A stored JSON value."""
        with self.reading() as db:
            found = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(found[0]) if found else default

    def set_setting(self, name: str, value: Any) -> None:
        """Store a JSON value."""
        with self.writing() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def revision(self, name: str) -> int:
        """How often `bump` was called with this name."""
        with self.reading() as db:
            found = db.execute("SELECT count FROM revisions WHERE name = ?", (name,)).fetchone()
        return found[0] if found else 0

    def bump(self, name: str) -> None:
        """Tell readers that what they derived from this part of the library is stale."""
        with self.writing() as db:
            db.execute(
                "INSERT INTO revisions VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
                (name,),
            )

    def close(self) -> None:
        """Let go of the file. A later transaction opens it again."""
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        outer = self._open.db, self._open.writes
        with self._explained():
            # SQLite cannot start its log in a read-only folder, and without a log nobody writes.
            frozen = not (os.access(self.folder, os.W_OK) or self._log.exists())
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect("immutable=1" if frozen else "mode=rw")
            try:
                self._open.db, self._open.writes = db, writes
                with db:
                    db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                    yield db
            finally:
                self._open.db, self._open.writes = outer
            if frozen:
                db.close()
            else:
                self._idle.append(db)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a full disk or a damaged file into a message. A fault in a query stays one."""
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(FAULTS_OF_THE_FILE):
                raise CotagError(f"{self._path}: {error}") from error
            raise

    def _connect(self, option: str) -> sqlite3.Connection:
        db = sqlite3.connect(
            f"{self._path.as_uri()}?{option}",
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
        return db

    def _is_library(self) -> bool:
        """False if there is no database or a blank one; an error if it is not ours to read."""
        if not self._path.exists():
            return False
        with self.reading() as db:
            version, application, tables = db.execute(
                "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
                " FROM pragma_user_version, pragma_application_id"
            ).fetchone()
        if not (version or tables):
            return False
        if version > FORMAT:
            raise CotagError(
                f"{self.folder} is a library of format {version}, made by a newer cotag; "
                f"this one reads format {FORMAT}. Upgrade cotag to use it"
            )
        if (version, application) != (FORMAT, APPLICATION_ID):
            raise CotagError(f"{self._path} is not a cotag library; choose another folder")
        return True

    def _create(self) -> None:
        from filelock import FileLock

        if self.folder.exists() and not self.folder.is_dir():
            raise CotagError(f"{self.folder} is a file; a library is a folder")
        lock = self.folder / "create.lock"
        if (self.folder / DERIVED).exists() and not lock.exists():
            raise CotagError(
                f'a library in {self.folder} would delete the "{DERIVED}" that is there; '
                "choose another folder"
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(lock), self._explained():
            if self._is_library():
                return
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            with closing(self._connect("mode=rwc")) as db:
                db.executescript(f"""
                    PRAGMA page_size = {PAGE_BYTES};
                    PRAGMA journal_mode = WAL;
                    BEGIN IMMEDIATE;
                    {schema}
                    INSERT INTO settings VALUES ('epoch', '"{secrets.token_hex(8)}"');
                    PRAGMA application_id = {APPLICATION_ID};
                    PRAGMA user_version = {FORMAT};
                    COMMIT;
                """)
