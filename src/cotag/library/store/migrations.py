"""The library's formats. `formats/NN-topic.sql` turns a library of format NN − 1 into one of NN.

A new library is made by running them all. A script that was released never changes.
"""

import secrets
import sqlite3
from pathlib import Path

SCRIPTS = sorted(Path(__file__).with_name("formats").glob("*.sql"))
FORMAT = len(SCRIPTS)
APPLICATION_ID = int.from_bytes(b"cotg")
# SQLite's usual 4 kB page holds two embeddings and wastes a quarter of itself.
PAGE_BYTES = 16384
BULKY = {"embeddings", "regions", "thumbnails"}
"""Tables that no later script changes, so that `upgraded_copy` can leave them where they are."""


def create(db: sqlite3.Connection, scripts: int = FORMAT) -> None:
    """Make a blank database a library, in one transaction."""
    db.executescript(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = WAL")
    epoch = f"""INSERT INTO settings VALUES ('epoch', '"{secrets.token_hex(8)}"');"""
    _run(db, [*map(_read, SCRIPTS[:scripts]), epoch], scripts)


def upgrade(db: sqlite3.Connection) -> None:
    """Run the scripts that a library lacks, each in one transaction. One caller at a time."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for number, script in enumerate(SCRIPTS[version:], version + 1):
        _run(db, [_read(script)], number)


def upgraded_copy(db: sqlite3.Connection, original: str, version: int) -> None:
    """Fill a blank database from the library at a URI, but for its `BULKY` tables, and upgrade it.

    A connection that attaches the original finds those there.
    """
    create(db, version)
    db.execute("ATTACH ? AS original", (original,))
    # A virtual table has no page, and its content lies in ordinary tables.
    listed = db.execute("SELECT name FROM main.sqlite_schema WHERE type = 'table' AND rootpage")
    tables = {name for (name,) in listed}
    # Copying rows advances the counters of row numbers, so those are copied last.
    for table in sorted(tables - BULKY, key=lambda name: name == "sqlite_sequence"):
        db.execute(f"DELETE FROM main.{table}")
        db.execute(f"INSERT INTO main.{table} SELECT * FROM original.{table}")
    db.execute("DETACH original")
    upgrade(db)
    db.executescript("".join(f"DROP TABLE {table};" for table in tables & BULKY))


def _read(script: Path) -> str:
    return script.read_text(encoding="utf-8")


def _run(db: sqlite3.Connection, scripts: list[str], version: int) -> None:
    # A script that rebuilds a table must not delete the rows that refer to it.
    db.executescript(f"""
        PRAGMA foreign_keys = OFF;
        BEGIN IMMEDIATE;
        {"".join(scripts)}
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {version};
        COMMIT;
    """)
