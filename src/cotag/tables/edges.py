"""Concept graphs as edge lists, saved by cotag or typed by hand."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from cotag.arrays import Floats
from cotag.errors import CotagError
from cotag.names import concept_key
from cotag.tables.align import ABSENT, concept_positions, some
from cotag.tables.sheet import quoted
from cotag.tables.sources import is_parquet, read_parquet
from cotag.tables.table import notebook_table
from cotag.tables.text import MAX_TITLE_LINES, SEPARATORS, has_open_quote, read_text, split
from cotag.tables.writing import write_frame

MAX_EDGES = 1_000_000
END_HEADINGS = re.compile(r"source|target|from|to|first|second|(concept|node) ?[12ab]?|neighbou?r")
WEIGHT_HEADINGS = ("weight", "w", "correlation", "affinity", "similarity", "strength")
DASH = re.compile(r"\s+(?:-{1,2}|–|—|<?->)\s+")
# Comments, code fences, Excel's hint and blank rows. `#tbt,party` is an edge between hashtags.
NO_EDGE = re.compile(r"#[\s#].*|#[^,;\t]*|```.*|sep=.?|[,;\s]*")

Row = tuple[int, list[str]]


@dataclass(frozen=True, eq=False, repr=False)
class EdgeList:
    """Undirected edges between concepts. A negative weight means that they exclude each other."""

    first: tuple[str, ...]
    second: tuple[str, ...]
    weights: Floats
    source: str = "graph"

    @classmethod
    def from_matrix(cls, matrix: Floats, concepts: Sequence[str]) -> Self:
        """The edges of a symmetric matrix, strongest first."""
        rows, columns = np.nonzero(np.triu(matrix, 1))
        order = np.argsort(-abs(matrix[rows, columns]), kind="stable")
        rows, columns = rows[order], columns[order]
        first, second = (tuple(concepts[i] for i in ends.tolist()) for ends in (rows, columns))
        return cls(first, second, matrix[rows, columns])

    @property
    def concepts(self) -> tuple[str, ...]:
        """The concepts that have an edge, each in its first spelling."""
        names: dict[str, str] = {}
        for name in dict.fromkeys((*self.first, *self.second)):
            names.setdefault(concept_key(name), name)
        return tuple(names.values())

    def frame(self) -> pl.DataFrame:
        """The columns `source`, `target` and `weight`."""
        return pl.DataFrame(
            [self.first, self.second, np.asarray(self.weights, np.float64)],
            {"source": pl.String, "target": pl.String, "weight": pl.Float64},
            orient="col",
        )

    def __repr__(self) -> str:
        return f"<EdgeList: {len(self.weights):,} edges>"

    def _repr_html_(self) -> str:
        return notebook_table(repr(self), self.frame())

    def matrix(self, concepts: Sequence[str]) -> Floats:
        """The symmetric, signed matrix over `concepts`. Edges to others are left out."""
        rows, columns = (concept_positions(ends, concepts) for ends in (self.first, self.second))
        known = (rows != ABSENT) & (columns != ABSENT)
        if len(known) and not known.any():
            raise CotagError(
                f"no edge of {self.source} ({some(self.concepts)}) "
                f"joins two of the concepts ({some(concepts)})"
            )
        matrix = np.zeros((len(concepts), len(concepts)))
        rows, columns, weights = rows[known], columns[known], np.asarray(self.weights)[known]
        matrix[np.minimum(rows, columns), np.maximum(rows, columns)] = weights
        upper = np.triu(matrix, 1)
        return upper + upper.T


def write_edges(edges: EdgeList, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write the columns `source,target,weight`.

    Parameters
    ----------
    edges : EdgeList
    path : path
        Its name tells the format: `.csv`, `.tsv` or `.parquet`.
    inputs : paths
        Files that must not be replaced.

    Examples
    --------
    >>> write_edges(EdgeList(("car",), ("road",), np.array([0.5])), Path("graph.csv"))
    >>> read_edges("graph.csv")
    <EdgeList: 1 edges>
    """
    write_frame(edges.frame(), path, inputs)


def read_edges(path: str | os.PathLike[str]) -> EdgeList:
    """Read an edge a line: two concepts and a weight, which is 1 if left out.

    A header is optional. Cells are parted by commas, semicolons, tabs, a dash or spaces, and a
    line that starts with `#` and a space is a comment.

    Parameters
    ----------
    path : path
        Text, `.xlsx` or Parquet.

    Examples
    --------
    >>> _ = Path("graph.txt").write_text("car - road")
    >>> read_edges("graph.txt").frame().rows()
    [('car', 'road', 1.0)]
    """
    path = Path(path)
    if is_parquet(path):
        return listed_edges(read_parquet(path), str(path))
    return _parsed(_rows(path), str(path))


def listed_edges(given: Any, source: str = "graph") -> EdgeList:
    """The edges in a pandas or Polars frame, or in a list of tuples, one to a row."""
    if is_frame := hasattr(given, "columns"):
        given = chain([given.columns], zip(*(given[name] for name in given.columns), strict=True))
    cells = (["" if cell is None else str(cell) for cell in row] for row in given)
    return _parsed(enumerate(cells, 0 if is_frame else 1), source)


def _parsed(lines: Iterable[Row], source: str) -> EdgeList:
    rows = list(islice(lines, MAX_EDGES + 2))
    if len(rows) > MAX_EDGES + 1:
        raise CotagError(f"{source} has more than the limit of {MAX_EDGES:,} edges")
    edges: dict[frozenset[str], tuple[str, str, float]] = {}
    for number, cells in _below_header(rows):
        edge = first, second, weight = _edge(cells, f"{source}, row {number}")
        earlier = edges.setdefault(frozenset(map(concept_key, (first, second))), edge)[2]
        if not math.isclose(weight, earlier, rel_tol=1e-5):
            raise CotagError(
                f"{source}, row {number}: {quoted(first)} and {quoted(second)} are already joined "
                f"with weight {earlier:g}; edges have no direction, so keep one"
            )
    kept = edges.values()
    firsts, seconds = tuple(edge[0] for edge in kept), tuple(edge[1] for edge in kept)
    return EdgeList(firsts, seconds, np.array([edge[2] for edge in kept]), source)


def _rows(path: Path) -> Iterator[Row]:
    for number, line in read_text(path).records():
        if not NO_EDGE.fullmatch(line.strip()):
            if has_open_quote(line):
                raise CotagError(f"{path}, row {number}: a quote is not closed")
            yield number, _cells(line)


def _cells(line: str) -> list[str]:
    # Commas lose a tie, because they may be decimal.
    cells = max((split(line, separator) for separator in reversed(SEPARATORS)), key=len)
    if len(cells) > 1:
        return cells
    if len(ends := DASH.split(line.strip())) == 2:
        weighted = re.fullmatch(r"(.+?):?\s+([-+]?[\d.]+)", ends[1])
        return [ends[0], *weighted.groups()] if weighted else ends
    return split(line.strip(), " ")


def _below_header(rows: list[Row]) -> list[Row]:
    """The rows of edges, with their cells in the order concept, concept, weight."""
    for position, (_, cells) in enumerate(rows[:MAX_TITLE_LINES]):
        keys = [concept_key(cell) for cell in cells]
        ends = [at for at, key in enumerate(keys) if END_HEADINGS.fullmatch(key)]
        weight = [at for at, key in enumerate(keys) if key in WEIGHT_HEADINGS]
        if len(ends) != 2 and weight and len(keys) == 3:
            ends = [at for at in range(3) if at != weight[0]]
        # "scale, weight, 0.5" is an edge.
        if len(ends) == 2 and not re.fullmatch(r"[-+]?[\d.,]+", cells[-1]):
            return [
                (number, _picked(row, ends + weight[:1], len(keys)))
                for number, row in rows[position + 1 :]
            ]
    return rows


def _picked(cells: list[str], positions: list[int], width: int) -> list[str]:
    """The cells at these positions, and any beyond the header's width, which are a fault."""
    return [cells[at] if at < len(cells) else "" for at in positions] + cells[width:]


def _edge(cells: list[str], place: str) -> tuple[str, str, float]:
    if len(cells) < 2 or not all(cells[:2]) or any(cells[3:]):
        raise CotagError(
            f"{place}: expected two concepts and perhaps a weight, as in: traffic light, road, 0.5"
        )
    text = cells[2] if len(cells) > 2 and cells[2] else "1"
    try:
        weight = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        raise CotagError(
            f"{place}: the weight {quoted(text)} is not a number; "
            "put commas between concepts whose names have spaces"
        )
    return cells[0], cells[1], weight
