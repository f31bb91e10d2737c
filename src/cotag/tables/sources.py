"""From a path, or a pandas or Polars frame, to a sheet; and from a frame to a file."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.output import replacing
from cotag.tables.sheet import UNNAMED, Sheet, make_sheet, role_of
from cotag.tables.spreadsheet import guarded
from cotag.tables.text import POLARS_ERRORS, TextFile, first_line, parse_sheet, read_text

PARQUET_SUFFIXES = (".parquet", ".pq")
SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t", ".txt": ",", "": ","}


def is_parquet(path: Path) -> bool:
    """Whether a file is named as Parquet."""
    return path.suffix.lower() in PARQUET_SUFFIXES


def is_npy(path: Path) -> bool:
    """Whether a file is named as a NumPy array."""
    return path.suffix.lower() == ".npy"


def is_pandas(given: object) -> bool:
    """Whether this is a pandas frame, without loading pandas to find out."""
    return "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame)


def as_sheet(given: Any, name: str, numbers: type[pl.DataType] = pl.String) -> Sheet | None:
    """The sheet of a file or a frame; None for a bare matrix. `numbers` is as in `parse_sheet`."""
    if isinstance(given, Sheet):
        return given
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        if is_npy(path):
            return None
        if is_parquet(path):
            return make_sheet(read_parquet(path), str(path))
        given = read_text(path)
    if isinstance(given, TextFile):
        return parse_sheet(given, numbers)
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        return make_sheet(given.lazy().collect(), name)
    return _from_pandas(given, name) if is_pandas(given) else None


def read_parquet(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    """A Parquet file, or some of its columns."""
    with path.open("rb") as file:
        try:
            return pl.read_parquet(file, columns=columns)
        except (*POLARS_ERRORS, OSError) as error:
            raise CotagError(f"{path} cannot be read as Parquet: {first_line(error)}") from None


def separator_for(path: Path) -> str:
    """The separator that a text file's name calls for."""
    if path.suffix.lower() not in SEPARATOR_OF_SUFFIX:
        raise CotagError(f"{path}: a table is written as .csv, .tsv or .parquet")
    return SEPARATOR_OF_SUFFIX[path.suffix.lower()]


def write_frame(frame: pl.DataFrame, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write a frame as CSV, TSV or Parquet, by the file's name, and never over one of `inputs`."""
    with replacing(path, inputs) as scratch, scratch.open("wb") as file:
        try:
            if is_parquet(path):
                # Scores hardly compress, and labels are run-length encoded anyway.
                frame.write_parquet(file, compression="uncompressed", statistics=False)
            else:
                guarded(frame).write_csv(file, separator=separator_for(path))
        except POLARS_ERRORS as error:
            raise CotagError(f"{path} could not be written: {first_line(error)}") from None


def _from_pandas(frame: Any, name: str) -> Sheet:
    columns = [_series(str(label), column) for label, column in frame.items()]
    levels = [role_of(str(level)) for level in frame.index.names]
    if "id" not in levels:
        columns.insert(0, _series(UNNAMED[0], frame.index.to_flat_index()))
    taken = {role_of(column.name) for column in columns}
    for number, role in enumerate(levels):
        if role in {"id", "group", "time", "concept"} - taken:
            columns.append(_series(role, frame.index.get_level_values(number)))
    return make_sheet(columns, name)


def _series(name: str, column: Any) -> pl.Series:
    if column.dtype.kind == "M":
        return pl.Series(name, column.to_numpy("datetime64[us]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    if column.dtype.kind in "biuf":
        cells = column.to_numpy(object, na_value=None).tolist()
        return pl.Series(name, cells)
    text = pl.Series(name, list(map(str, column.tolist())), pl.String)
    return text.scatter(np.flatnonzero(column.isna()), None)
