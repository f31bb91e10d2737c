"""Concept graphs from label tables, score tables and edge lists."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from cotag.arrays import Floats
from cotag.context.graph import (
    NEIGHBOURS,
    check_size,
    checked_graph,
    label_correlation,
    signed_edges,
)
from cotag.context.method import column_numbers, require_choice
from cotag.context.papers.diffusion import DASD, DIRECTIONS, Sign
from cotag.context.scaling import Scale, Scaling
from cotag.errors import CotagError
from cotag.refining.opening import open_table
from cotag.tables.align import ABSENT, concept_positions
from cotag.tables.edges import EdgeList, listed_edges, read_edges
from cotag.tables.labels import as_labels
from cotag.tables.matrices import as_matrix
from cotag.tables.scores import as_scores
from cotag.tables.sources import is_npy
from cotag.tables.table import notebook_table, numbered


@dataclass(frozen=True, eq=False)
class GraphNeighbour:
    """One end of an edge, seen from the other."""

    concept: str
    weight: float
    share: float
    """Of the total weight of that other end's edges of the same sign."""


@dataclass(frozen=True, eq=False, repr=False)
class ConceptGraph:
    """Named concepts and their symmetric matrix of weights, negative for the negative graph."""

    concepts: tuple[str, ...]
    weights: Floats

    @property
    def edges(self) -> EdgeList:
        """The edges, strongest first."""
        return EdgeList.from_matrix(self.weights, self.concepts)

    def __repr__(self) -> str:
        edges = np.count_nonzero(np.triu(self.weights, 1))
        return f"<ConceptGraph: {len(self.concepts):,} concepts, {edges:,} edges>"

    def _repr_html_(self) -> str:
        return notebook_table(repr(self), self.edges.frame())

    def neighbours(self, concept: str) -> list[GraphNeighbour]:
        """A concept's neighbours, from the most positive to the most negative."""
        row = self.weights[column_numbers([concept], self.concepts)[0]]
        return [
            GraphNeighbour(
                self.concepts[i], float(row[i]), float(row[i] / row[row * row[i] > 0].sum())
            )
            for i in np.argsort(-row, kind="stable")
            if row[i]
        ]

    def around(self, concept: str) -> "ConceptGraph":
        """The part made of a concept and its neighbours."""
        centre = column_numbers([concept], self.concepts)[0]
        kept = [centre, *np.flatnonzero(self.weights[centre])]
        return ConceptGraph(tuple(self.concepts[i] for i in kept), self.weights[np.ix_(kept, kept)])

    def adapted(
        self, scores: Any, *, sign: Sign = "positive", **options: Any
    ) -> tuple["ConceptGraph", "ConceptGraph"]:
        """The normalised graph before and after DASD, with these options, adapts it to `scores`."""
        table = open_table(scores, "scores")
        concepts, source = table.outline.concepts, table.source
        graph, _ = graph_matrix(self, concepts)
        before, after = (
            DASD(graph=graph, sign=sign, **{**options, **change})
            .learn(source, None)
            .adapted(source)
            for change in ({"iterations": 0}, {})
        )
        return ConceptGraph(concepts, before.graph), ConceptGraph(concepts, after.graph)


def concept_graph(
    *,
    labels: Any = None,
    scores: Any = None,
    edges: Any = None,
    sign: Sign = "positive",
    neighbours: int = NEIGHBOURS,
    scale: Scale = "probability",
) -> ConceptGraph:
    """A graph of which concepts come together, from one of three sources.

    Parameters
    ----------
    labels, scores : array, frame or path
        A table whose columns' correlations become the weights.
    edges : path, frame or list of (concept, concept, weight)
        Taken as it is.
    sign : "positive", "negative" or "both"
        The edges to keep.
    neighbours : int
        An edge stays if either end has it among this many of its strongest of that sign.
    scale : "probability", "raw" or "standard"
        How scores are read.

    Examples
    --------
    >>> graph = concept_graph(edges=[("car", "road", 0.75), ("car", "bus", 0.25)])
    >>> [(neighbour.concept, neighbour.share) for neighbour in graph.neighbours("car")]
    [('road', 0.75), ('bus', 0.25)]
    """
    require_choice("sign", sign, Sign)
    if sum(given is not None for given in (labels, scores, edges)) != 1:
        raise CotagError("a graph comes from one of labels, scores or an edge list; give one")
    if labels is not None:
        label_table = as_labels(labels)
        check_size(len(concepts := label_table.concepts))
        weights = signed_edges(label_correlation(label_table.values), neighbours)
    elif scores is not None:
        table = open_table(scores, "scores")
        check_size(len(concepts := table.outline.concepts))
        moments = Scaling.learn(table.source, scale).moments(table.source)
        weights = signed_edges(moments.correlation, neighbours)
    elif listed := _as_edges(edges):
        check_size(len(concepts := listed.concepts))
        weights = listed.matrix(concepts)
    else:
        raise CotagError("a bare matrix names no concepts; give an edge list")
    return ConceptGraph(concepts, np.where(np.isin(np.sign(weights), DIRECTIONS[sign]), weights, 0))


def graph_matrix(graph: Any, concepts: Sequence[str]) -> tuple[Floats, list[str]]:
    """A caller's graph over `concepts`, by name if it has names, and the names left out of it."""
    check_size(len(concepts))
    if (edges := _as_edges(graph)) is not None:
        places = concept_positions(edges.concepts, concepts)
        return edges.matrix(concepts), list(compress(edges.concepts, places == ABSENT))
    return checked_graph(as_matrix(graph, "graph")[0], len(concepts)), []


def _as_edges(graph: Any) -> EdgeList | None:
    """The edges of any form of graph that names its concepts; None for a bare matrix."""
    if isinstance(graph, ConceptGraph | EdgeList):
        return graph if isinstance(graph, EdgeList) else graph.edges
    if isinstance(graph, str | os.PathLike):
        if is_npy(Path(graph)):
            return None
        try:
            return read_edges(graph)
        except CotagError:
            if square := _square_edges(graph):
                return square
            raise
    if hasattr(graph, "columns"):
        return _square_edges(graph) or listed_edges(graph)
    rows = graph if isinstance(graph, list | tuple) else []
    is_named = any(isinstance(row, list | tuple) and str in map(type, row) for row in rows[:1])
    return listed_edges(rows) if is_named else None


def _square_edges(given: Any) -> EdgeList | None:
    """The edges of a table with a column and a row for each concept, if this is one."""
    try:
        table = as_scores(given, "graph", precise=True)
    except CotagError:
        return None
    size = len(table.concepts)
    is_numbered = table.ids.equals(numbered(size))
    rows = np.arange(size) if is_numbered else concept_positions(table.concepts, list(table.ids))
    if len(table.ids) != size or ABSENT in rows or table.remarks:
        return None
    return EdgeList.from_matrix(checked_graph(table.values[rows], size), table.concepts)
