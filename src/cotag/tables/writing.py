"""Writing frames as CSV, TSV or Parquet, whichever the file's name calls for."""

import codecs
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from cotag.errors import CotagError
from cotag.output import FileKind, replacing
from cotag.tables.sources import PARQUET_SUFFIXES
from cotag.tables.spreadsheet import guarded
from cotag.tables.text import POLARS_ERRORS, first_line

BOM = rb"(\xef\xbb\xbf)?"
CSV = FileKind("a CSV or TSV table", BOM + rb"(?!\s*[<{[])[^\x00]*\Z", (".csv", ".tsv"))
TEXT_TABLE = FileKind("a table", BOM + rb"(?i:([^\n]*[,\t])?(id|source)[,\t])", (".txt", ""))
"""Such a name may be any text's, so the file must show a table's header."""
PARQUET = FileKind("a Parquet table", rb"PAR1", PARQUET_SUFFIXES)
NPY = FileKind("a NumPy array", rb"\x93NUMPY", (".npy",))


def table_kind(path: Path, *more: FileKind) -> FileKind:
    """The kind of table that a file's name calls for; `more` are further kinds to allow."""
    for kind in (CSV, TEXT_TABLE, PARQUET, *more):
        if path.suffix.lower() in kind.suffixes:
            return kind
    raise CotagError(f"{path}: a table is written as .csv, .tsv or .parquet")


def write_frame(frame: pl.DataFrame, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write a frame in the format that the file's name calls for, never over one of `inputs`."""
    write_frames([frame], path, inputs)


def write_frames(frames: Iterable[pl.DataFrame], path: Path, inputs: Iterable[object] = ()) -> None:
    """Write one or more frames with the same columns as one table, holding few at a time."""
    kind = table_kind(path)
    with replacing(path, inputs, kind) as scratch:
        try:
            if kind is PARQUET:
                _write_parquet(iter(frames), scratch)
            else:
                _write_text(frames, scratch, "\t" if path.suffix.lower() == ".tsv" else ",")
        except POLARS_ERRORS as error:
            raise CotagError(f"{path} could not be written: {first_line(error)}") from None
        if kind is CSV:
            _mark_as_utf8(scratch)


def _write_text(frames: Iterable[pl.DataFrame], path: Path, separator: str) -> None:
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            guarded(frame).write_csv(file, separator=separator, include_header=not number)


def _mark_as_utf8(path: Path) -> None:
    """Excel garbles accents without a byte-order mark. Plain ASCII needs none, and gets none."""
    with path.open("r+b") as file:
        if all(chunk.isascii() for chunk in iter(lambda: file.read(2**20), b"")):
            return
        with TemporaryFile(dir=path.parent) as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)
            file.seek(0)
            copy.seek(0)
            file.write(codecs.BOM_UTF8)
            shutil.copyfileobj(copy, file)


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    """Scores hardly compress, and labels are run-length encoded anyway."""
    first, second = next(frames), next(frames, None)
    with path.open("wb") as file:
        if second is None:
            first.write_parquet(file, compression="uncompressed", statistics=False)
            return
        # Arrow can append, but takes longer to load than a small table does to write.
        from pyarrow.parquet import ParquetWriter

        schema = first.head(0).to_arrow().schema
        frames = chain(iter([first, second]), frames)
        del first, second
        with ParquetWriter(
            file, schema, compression="none", use_dictionary=False, write_statistics=False
        ) as writer:
            for frame in frames:
                writer.write_table(frame.to_arrow().cast(schema))
