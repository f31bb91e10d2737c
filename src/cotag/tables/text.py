"""Delimited text as people save it: any common separator, title rows, blank rows, gzip.

A workbook is read as the text that it would be saved as, so that both follow the same rules.
"""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path

import polars as pl

from cotag.errors import CotagError
from cotag.tables.sheet import (
    ROLES,
    UNNAMED,
    WORD,
    Sheet,
    check_concept_count,
    make_sheet,
    quoted,
    role_of,
)
from cotag.tables.spreadsheet import read_workbook, unguarded, unguarded_cell

SEPARATORS = ",;\t"
MAX_TITLE_LINES = 50
MAX_CELL_LINES = 100
MAX_LINE_BYTES = 2**22
MAX_TEXT_BYTES = 2**32
MAX_UNZIPPED_BYTES = 2**30
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
OPEN_QUOTE = re.compile(r'(^|[,;\t]) *"([^"]|"")*$')
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


@dataclass(frozen=True)
class TextFile:
    """The bytes of a text file, read once so that a pipe serves as well."""

    data: bytes
    source: str

    def lines(self) -> Iterator[str]:
        """The lines, without their ends."""
        stream = io.BytesIO(self.data)
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise CotagError(f"{self.source}, row {number} is over {MAX_LINE_BYTES:,} bytes")
            try:
                yield line.decode().rstrip("\r\n")
            except UnicodeDecodeError:
                raise CotagError(
                    f'{self.source}, row {number} is not UTF-8 text; save it as "CSV UTF-8"'
                ) from None

    def records(self) -> Iterator[tuple[int, str]]:
        """Each row with the number of its last line. A quoted cell may hold line ends."""
        lines = enumerate(self.lines(), 1)
        for record in ([line] for line in lines):
            while has_open_quote(text := "\n".join(line for _, line in record)):
                if len(record) == MAX_CELL_LINES or not (more := next(lines, None)):
                    yield from record  # A stray quote, as in a title.
                    break
                record.append(more)
            else:
                yield record[-1][0], text


@dataclass(frozen=True)
class HeaderLine:
    """The line that names a table's columns; `line` counts from 1."""

    line: int
    separator: str
    names: list[str]


def read_text(path: Path) -> TextFile:
    """Read a file, gzipped or not, less its byte-order mark; or a workbook's table."""
    data = _read_bytes(path)
    if data.startswith((ZIP, OLD_EXCEL)):
        return _only_table(read_workbook(data, str(path)), path)
    if data.startswith(GZIP):
        data = _unzipped(data, path)
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise CotagError(f"{path} is empty")
    return TextFile(data if b"\n" in data else data.replace(b"\r", b"\n"), str(path))


def _read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise CotagError(
                f"{path} is over {MAX_TEXT_BYTES >> 30} GB, the limit for a table as text; "
                "save a table of that size as Parquet"
            )
        start = file.peek()
        if b"\0" in start and not start.startswith((GZIP, ZIP, OLD_EXCEL)):
            raise CotagError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"')
        try:
            return file.read()
        except MemoryError:
            raise CotagError(f"{path} does not fit in memory; save it as Parquet") from None


def _only_table(sheets: dict[str, bytes], path: Path) -> TextFile:
    """The only sheet with cells, or else the only one with a header."""
    texts = {name: TextFile(data, str(path)) for name, data in sheets.items()}
    tables = {name: text for name, text in texts.items() if find_header(text)} or texts
    if not tables:
        raise CotagError(f"{path} is empty")
    if len(tables) > 1:
        raise CotagError(
            f"{path} has tables on the sheets {', '.join(map(quoted, tables))}; "
            "hide all but one, or save that one as a file of its own"
        )
    return tables.popitem()[1]


def has_open_quote(line: str) -> bool:
    """Whether a line ends inside a quoted cell."""
    return line.count('"') % 2 == 1 and bool(OPEN_QUOTE.search(line))


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = [line]
    return [unguarded_cell(cell.strip()) for cell in cells]


def find_header(text: TextFile) -> HeaderLine | None:
    """The first line with an `id` cell, or else one that starts with pandas' unnamed index."""
    indexed = None
    for number, line in islice(text.records(), MAX_TITLE_LINES):
        ways = [HeaderLine(number, separator, split(line, separator)) for separator in SEPARATORS]
        for header in sorted(ways, key=lambda header: -len(header.names)):
            roles = [role_of(name) for name in header.names]
            if "id" in roles:
                return header
            if not indexed and any(roles[1:]) and roles[0] in UNNAMED:
                indexed = header
    return indexed


def parse_sheet(
    text: TextFile, numbers: type[pl.DataType] = pl.String, verbatim: Collection[str] = ()
) -> Sheet:
    """Parse a table. If its concepts' cells are all plain numbers, they get the type `numbers`.

    The columns named in `verbatim` stay text.
    """
    header = find_header(text)
    if header is None:
        raise CotagError(f'{text.source} has no column named "id"; name the one that holds the ids')
    roles = [role_of(name) for name in header.names]
    check_concept_count(sum(role not in ROLES for role in roles), text.source)
    if "concept" in roles:
        numbers = pl.String
    first_row = split(next(islice(text.lines(), header.line, None), ""), header.separator)
    types = [
        pl.String
        if role in (*ROLES, *UNNAMED) or name in verbatim or re.search(WORD, cell)
        else numbers
        for name, role, cell in zip(header.names, roles, chain(first_row, repeat("")), strict=False)
    ]
    frame = _parse_typed(text, header, types)
    if frame is None:
        frame = _parse_as_text(text, header)

    frame = pl.DataFrame([_tidied(column) for column in frame])
    rows = pl.int_range(frame.height, eager=True) + header.line + 1
    if all(column.has_nulls() for column in frame):
        filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        frame, rows = frame.filter(filled), rows.filter(filled)
    columns = [column.alias(name) for column, name in zip(frame, header.names, strict=True)]
    return make_sheet(columns, text.source, rows)


def _parse(
    text: TextFile, header: HeaderLine, types: list[type[pl.DataType]], decimal_comma: bool = False
) -> pl.DataFrame:
    return pl.read_csv(
        text.data,
        has_header=False,
        skip_lines=header.line,
        separator=header.separator,
        schema={f"column {number}": dtype for number, dtype in enumerate(types, 1)},
        decimal_comma=decimal_comma,
        missing_columns="insert",
    )


def _parse_typed(
    text: TextFile, header: HeaderLine, types: list[type[pl.DataType]]
) -> pl.DataFrame | None:
    """Parse at full speed, unless some cell needs a closer look."""
    first_rows = "\n".join(islice(text.lines(), header.line, header.line + 5))
    decimal_comma = header.separator == ";" and bool(re.search(r";-?\d+,\d", first_rows))
    # Polars would take 1.234 as a decimal, but among decimal commas it may be a thousand.
    if decimal_comma and re.search(rb"\.\d{3}\b", text.data):
        return None
    try:
        return _parse(text, header, types, decimal_comma)
    except POLARS_ERRORS:
        return None


def _parse_as_text(text: TextFile, header: HeaderLine) -> pl.DataFrame:
    try:
        return _parse(text, header, [pl.String] * len(header.names))
    except POLARS_ERRORS as error:
        # Polars does not say where, so the line is looked for.
        for number, line in enumerate(islice(text.lines(), header.line, None), header.line + 1):
            if line.count('"') % 2:
                raise CotagError(f"{text.source}, row {number}: a quote is not closed") from None
            if (cells := len(split(line, header.separator))) > len(header.names):
                raise CotagError(
                    f"{text.source}, row {number} has {cells} cells and the header "
                    f"{len(header.names)}; put quotes around a cell that holds {header.separator!r}"
                ) from None
        raise CotagError(f"{text.source} is not valid CSV: {first_line(error)}") from None


def first_line(error: BaseException) -> str:
    """The start of a library's message, which may run to pages of advice for programmers."""
    return str(error).partition("\n")[0][:200]


def _tidied(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    return unguarded(column.str.strip_chars().replace("", None))


def _unzipped(data: bytes, path: Path) -> bytes:
    unzipped = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            while chunk := stream.read(2**22):
                unzipped.write(chunk)
                if unzipped.tell() > MAX_UNZIPPED_BYTES:
                    raise CotagError(
                        f"{path} holds over {MAX_UNZIPPED_BYTES:,} bytes; unzip it first"
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise CotagError(f"{path} is a damaged gzip file: {error}") from None
    return unzipped.getvalue()
