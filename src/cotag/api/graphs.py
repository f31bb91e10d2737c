"""Concept graphs from label tables, score tables and edge lists."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from cotag.api.opening import open_table
from cotag.arrays import Floats
from cotag.context.diffusers import DASD
from cotag.context.diffusion import DIRECTIONS, Sign
from cotag.context.graph import (
    NEIGHBOURS,
    check_size,
    checked_graph,
    label_correlation,
    signed_edges,
)
from cotag.context.options import column_numbers, require_choice
from cotag.context.scaling import Scale, Scaling
from cotag.errors import CotagError
from cotag.tables.align import ABSENT, concept_positions
from cotag.tables.edges import EdgeList, read_edges
from cotag.tables.labels import as_labels
from cotag.tables.matrices import as_matrix
from cotag.tables.sources import is_npy


@dataclass(frozen=True, eq=False)
class Neighbour:
    """One end of an edge, seen from the other."""

    concept: str
    weight: float
    share: float
    """Of the total weight of that other end's edges of the same sign."""


@dataclass(frozen=True, eq=False)
class ConceptGraph:
    """Named concepts and their symmetric matrix of weights, negative for the negative graph."""

    concepts: tuple[str, ...]
    weights: Floats

    @property
    def edges(self) -> EdgeList:
        """The edges, strongest first."""
        return EdgeList.from_matrix(self.weights, self.concepts)

    def neighbours(self, concept: str) -> list[Neighbour]:
        """A concept's neighbours, from the most positive to the most negative."""
        row = self.weights[column_numbers([concept], self.concepts)[0]]
        return [
            Neighbour(self.concepts[i], float(row[i]), float(row[i] / row[row * row[i] > 0].sum()))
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
        concepts = table.outline.concepts
        graph, _ = graph_matrix(self, concepts)
        before, after = (
            DASD(graph=graph, sign=sign, **{**options, **change}).learn(table, None).adapted(table)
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
    """The graph of one of: a label table, a score table, or an edge list, which is taken as it is.

    Weights are Pearson's correlations, and an edge stays if either end has it among its
    `neighbours` strongest of that sign. Scores are read on the given `scale`.
    """
    require_choice("sign", sign, Sign)
    if sum(given is not None for given in (labels, scores, edges)) != 1:
        raise CotagError("a graph comes from one of labels, scores or an edge list; give one")
    if labels is not None:
        judged = as_labels(labels)
        check_size(len(concepts := judged.concepts))
        weights = signed_edges(label_correlation(judged.values), neighbours)
    elif scores is not None:
        table = open_table(scores, "scores")
        check_size(len(concepts := table.outline.concepts))
        weights = signed_edges(Scaling.learn(table, scale).moments(table).correlation, neighbours)
    else:
        listed = edges if isinstance(edges, EdgeList) else read_edges(edges)
        check_size(len(concepts := listed.concepts))
        weights = listed.matrix(concepts)
    return ConceptGraph(concepts, np.where(np.isin(np.sign(weights), DIRECTIONS[sign]), weights, 0))


def graph_matrix(graph: Any, concepts: Sequence[str]) -> tuple[Floats, list[str]]:
    """A caller's graph over `concepts`, by name if it has names, and the names left out of it."""
    check_size(len(concepts))
    if isinstance(graph, str | os.PathLike) and not is_npy(Path(graph)):
        graph = read_edges(graph)
    elif hasattr(graph, "columns"):
        graph = _from_frame(graph)
    if isinstance(graph, ConceptGraph):
        graph = graph.edges
    if isinstance(graph, EdgeList):
        places = concept_positions(graph.concepts, concepts)
        return graph.matrix(concepts), list(compress(graph.concepts, places == ABSENT))
    return checked_graph(as_matrix(graph, "graph")[0], len(concepts)), []


def _from_frame(frame: Any) -> ConceptGraph | EdgeList:
    names = tuple(map(str, frame.columns))
    if names == ("source", "target", "weight"):
        first, second = (tuple(map(str, frame[end])) for end in names[:2])
        weights = as_matrix([frame["weight"]], "the graph's weights")[0][0]
        return EdgeList(first, second, weights)
    return ConceptGraph(names, checked_graph(as_matrix(frame, "graph")[0], len(names)))
