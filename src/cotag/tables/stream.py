"""Score tables larger than memory: Parquet in, batch by batch, and batches out.

Polars decodes whole row groups, which may be gigabytes. Arrow's reader goes page by page.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.tables.scores import SAMPLED_ROWS, identified, other_numbers, outline_of, score_values
from cotag.tables.sheet import ROLES, UNNAMED, Sheet, check_concepts, make_sheet, role_of
from cotag.tables.sources import read_parquet
from cotag.tables.table import ScoreTable, numbered
from cotag.tables.text import POLARS_ERRORS, first_line
from cotag.tables.writing import write_frames

READ_BUFFER_BYTES = 2**16


@dataclass(frozen=True, eq=False)
class ScoreStream:
    """A Parquet score table whose scores stay on disk.

    `outline` has its ids, concepts, groups and times, and can be joined like any table.
    """

    path: Path
    outline: ScoreTable

    def batches(self, rows: int) -> Iterator[Floats]:
        """Checked float32 matrices of exactly `rows` rows, but for the last, in Fortran order."""
        concepts, start = self.outline.concepts, 0
        with _parquet(self.path) as file:
            for batch in file.iter_batches(rows, columns=list(concepts)):
                numbers = pl.int_range(start + 1, start + len(batch) + 1, eager=True)
                yield score_values(Sheet(pl.DataFrame(batch), str(self.path), numbers), concepts)
                start += len(batch)


def open_scores(path: Path) -> ScoreStream:
    """Read and check all of a Parquet score table but its scores."""
    with _parquet(path) as file:
        types, rows = pl.DataFrame(file.schema_arrow.empty_table()).schema, file.metadata.num_rows
    names = types.names()
    others = [n for n in names if role_of(n) in (*ROLES, *UNNAMED) or not types[n].is_numeric()]
    sheet = _other_columns(path, others, rows)
    remarks = sheet.remarks()
    concepts = tuple(n for n in names if role_of(n) not in (*ROLES, *UNNAMED) and n not in remarks)
    check_concepts(concepts, str(path))
    with _parquet(path) as file:
        head = pl.DataFrame(next(file.iter_batches(SAMPLED_ROWS, columns=list(concepts))))
    if carried := other_numbers(concepts, Sheet(head, str(path)).numbers(concepts).to_numpy()):
        sheet = _other_columns(path, [*others, *carried], rows)
        concepts = tuple(concept for concept in concepts if concept not in carried)
    outline = outline_of(sheet, concepts, carried)
    known = dict(sheet.frame.schema)
    order = [*(name for name in known if name not in names), *names]
    schema = pl.Schema({name: known.get(name, pl.Float32()) for name in order})
    return ScoreStream(path, replace(outline, schema=schema))


def _other_columns(path: Path, names: list[str], rows: int) -> Sheet:
    if names or not rows:
        return make_sheet(read_parquet(path, names), str(path))
    return Sheet(numbered(rows).to_frame(), str(path))


def write_batches(
    outline: ScoreTable, batches: Iterable[Floats], path: Path, inputs: Iterable[object] = ()
) -> None:
    """Write a table whose scores come in batches of rows, as `write_scores` would."""
    write_tables(_tables(outline, batches), path, inputs)


def write_tables(tables: Iterable[ScoreTable], path: Path, inputs: Iterable[object] = ()) -> None:
    """Write one or more tables with the same columns as one, holding one at a time."""
    write_frames(map(identified, tables), path, inputs)


def _tables(outline: ScoreTable, batches: Iterable[Floats]) -> Iterator[ScoreTable]:
    start = 0
    for values in batches:
        yield outline.take(slice(start, start + len(values))).with_values(values)
        start += len(values)


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            yield pq.ParquetFile(file, buffer_size=READ_BUFFER_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeError, *POLARS_ERRORS) as error:
            raise CotagError(f"{path} cannot be read as Parquet: {first_line(error)}") from None
