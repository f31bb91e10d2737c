"""The library's database: opening it, and transactions from any thread or process."""

import json
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cotag.errors import CotagError
from cotag.library.store import migrations
from cotag.library.store.migrations import APPLICATION_ID, FORMAT

DERIVED = "derived"
BUSY_SECONDS = 600
OLDEST_SQLITE = (3, 35)
LOG_BYTES = 1 << 16
"""The room that SQLite needs on the disk to start its log, even for reading."""
CANNOT_WRITE = ("SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM", "SQLITE_READONLY")
FAULTS_OF_THE_FILE = (*CANNOT_WRITE, "SQLITE_BUSY", "SQLITE_CORRUPT", "SQLITE_NOTADB")
LISTED = "(SELECT value FROM json_each(?))"
"""SQL for any number of values, as in `row IN {LISTED}`. `as_list` gives its parameter."""

Parameters = Sequence[object] | Mapping[str, object]


class NotFound(CotagError):
    """The library has no item, file or list of that name."""


def library_folder(given: str | os.PathLike[str] | None) -> Path:
    """The folder given, else `$COTAG_LIBRARY`, else the user's data folder."""
    if folder := given or os.environ.get("COTAG_LIBRARY"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("cotag", appauthor=False)


def as_list(values: Iterable[object]) -> tuple[str]:
    """The parameter of `json_each(?)`, which takes any number of values."""
    return (json.dumps(list(values), default=int),)


class _OpenTransaction(threading.local):
    """The innermost transaction of a thread."""

    db: sqlite3.Connection | None = None
    writes = False


class Store:
    """`library.db` in a folder. Readers never wait, and writers take turns.

    A transaction belongs to the thread that began it, so a generator must not yield inside one.
    Every function of this package joins the thread's open transaction, if it has one.
    """

    def __init__(self, folder: Path, *, create: bool) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise CotagError(
                f"a library needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this "
                f"Python has {sqlite3.sqlite_version}; install a Python from python.org or conda"
            )
        self.folder = folder.absolute()
        self._path = self.folder / "library.db"
        self._idle: list[sqlite3.Connection] = []
        self._open = _OpenTransaction()
        self._copy: TemporaryDirectory[str] | None = None
        try:
            version = self._format()
            if not (version or create):
                raise CotagError(f"{folder} holds no library yet; make one with `cotag index`")
            if not version:
                self._create()
            elif version < FORMAT:
                self._upgrade()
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

    def select(self, query: str, parameters: Parameters = ()) -> list[Any]:
        """The rows of a query."""
        # Indexing runs several statements a file, and entering a block costs as much as one.
        if self._open.db:
            return self._open.db.execute(query, parameters).fetchall()
        with self.reading() as db:
            return db.execute(query, parameters).fetchall()

    def column(self, query: str, parameters: Parameters = ()) -> list[Any]:
        """The values of a query that selects one column."""
        return [value for (value,) in self.select(query, parameters)]

    def change(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        """Run a statement that writes, and give the rows of its `RETURNING` clause."""
        if self._open.writes:
            return self.select(statement, parameters)
        with self.writing() as db:
            return db.execute(statement, parameters).fetchall()

    def change_many(self, statement: str, rows: Iterable[Parameters]) -> int:
        """Run a statement once a row, and give the number of rows changed."""
        with self.writing() as db:
            return db.executemany(statement, rows).rowcount

    def setting(self, name: str, default: Any = None) -> Any:
        """A stored JSON value. `settings` gives each its type."""
        found = self.column("SELECT value FROM settings WHERE name = ?", (name,))
        return json.loads(found[0]) if found else default

    def set_setting(self, name: str, value: Any) -> None:
        """Store a JSON value."""
        self.change("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def revision(self, name: str) -> int:
        """How often `bump` was called with this name."""
        return sum(self.column("SELECT count FROM revisions WHERE name = ?", (name,)))

    def revisions(self) -> dict[str, int]:
        """All revisions that have a count."""
        return dict(self.select("SELECT name, count FROM revisions"))

    def bump(self, name: str) -> None:
        """Tell readers that what they derived from this part of the library is stale."""
        self.change(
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
            try:
                db, frozen = self._idle.pop(), False
            except IndexError:
                frozen = self._is_frozen(writes=writes)
                db = self._connect(self._uri(frozen=frozen))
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
            if _is_one_of(error, FAULTS_OF_THE_FILE):
                raise CotagError(f"{self._path}: {error}") from error
            raise

    def _is_frozen(self, *, writes: bool = False) -> bool:
        """SQLite cannot start a log on a read-only or full disk, and without one nobody writes."""
        with suppress(OSError):
            if (self.folder / "library.db-wal").stat().st_size:
                return False
        if not os.access(self.folder, os.W_OK):
            return True
        return not writes and shutil.disk_usage(self.folder).free < LOG_BYTES

    def _uri(self, *, frozen: bool) -> str:
        # SQLite refuses a URI with a host, which is how a Windows share would be spelled.
        uri = self._path.as_uri()
        uri = uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
        return f"{uri}?{'immutable=1' if frozen else 'mode=rw'}"

    def _connect(self, uri: str) -> sqlite3.Connection:
        db = sqlite3.connect(
            f"{self._copy_uri}?immutable=1" if self._copy else uri,
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
        if self._copy:
            db.execute("ATTACH ? AS original", (uri,))
            db.execute("PRAGMA query_only = ON")
        return db

    def _format(self) -> int:
        """0 if there is no database or a blank one; an error if it is not ours to read."""
        if not self._path.exists():
            return 0
        ((version, application, tables),) = self.select(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_user_version, pragma_application_id"
        )
        if (version or tables) and (version < 1 or application != APPLICATION_ID):
            raise CotagError(f"{self._path} is not a cotag library; choose another folder")
        if version > FORMAT:
            raise CotagError(
                f"{self.folder} is a library of format {version}, made by a newer cotag; "
                f"this one reads formats up to {FORMAT}. Upgrade cotag to use it"
            )
        return int(version)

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
            if not self._format():
                with closing(self._connect(self._uri(frozen=False) + "c")) as db:
                    migrations.create(db)

    def _upgrade(self) -> None:
        """Bring an older library to today's format: in place, or else in a private copy."""
        from filelock import FileLock

        with self._explained():
            try:
                with (
                    FileLock(self.folder / "create.lock"),
                    closing(self._connect(self._uri(frozen=False))) as db,
                ):
                    migrations.upgrade(db)
                    return
            except (OSError, sqlite3.Error) as error:
                if isinstance(error, sqlite3.Error) and not _is_one_of(error, CANNOT_WRITE):
                    raise
            version, copy = self._format(), TemporaryDirectory(ignore_cleanup_errors=True)
            self._copy_uri = Path(copy.name, "library.db").as_uri()
            with closing(sqlite3.connect(self._copy_uri, uri=True, isolation_level=None)) as db:
                migrations.upgraded_copy(db, self._uri(frozen=self._is_frozen()), version)
            self.close()
            self._copy = copy


def _is_one_of(error: sqlite3.Error, names: tuple[str, ...]) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(names)
