"""From a path, or a pandas or Polars frame, to a sheet."""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.tables.sheet import UNNAMED, Sheet, make_sheet, role_of
from cotag.tables.text import POLARS_ERRORS, TextFile, first_line, parse_sheet, read_text

PARQUET_SUFFIXES = (".parquet", ".pq")


def is_parquet(path: Path) -> bool:
    """Whether a file is named as Parquet."""
    return path.suffix.lower() in PARQUET_SUFFIXES


def is_npy(path: Path) -> bool:
    """Whether a file is named as a NumPy array."""
    return path.suffix.lower() == ".npy"


def is_pandas(given: object) -> bool:
    """Whether this is a pandas frame, without loading pandas to find out."""
    return "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame)


def read_if_text(given: Any) -> Any:
    """The `TextFile` of a path that names text or a workbook; anything else as it is."""
    if not isinstance(given, str | os.PathLike) or is_parquet(Path(given)) or is_npy(Path(given)):
        return given
    return read_text(Path(given))


def as_sheet(given: Any, name: str, numbers: type[pl.DataType] = pl.String) -> Sheet | None:
    """The sheet of a file or a frame; None for a bare matrix. `numbers` is as in `parse_sheet`."""
    given = read_if_text(given)
    if isinstance(given, Sheet):
        return given
    if isinstance(given, str | os.PathLike) and is_parquet(path := Path(given)):
        return make_sheet(read_parquet(path), str(path))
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
