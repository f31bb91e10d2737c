"""Semantic diffusion and its domain-adaptive form (SD and DASD).

Jiang, Wang, Chang and Ngo, "Domain adaptive semantic diffusion for large scale context-based
video annotation", ICCV 2009. Every step is linear in the scores S and adaptation reads them only
through SᵀS, so all iterations fold into one kernel K, and the refined scores are S K.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from cotag.arrays import Floats, Mask
from cotag.context.graph import (
    NEIGHBOURS,
    check_size,
    checked_graph,
    label_correlation,
    normalised,
    signed_edges,
)
from cotag.context.items import Items, Labels, ScoreSource
from cotag.context.method import require_choice, require_range
from cotag.context.moments import inverse_lengths
from cotag.context.scaling import Scale, Scaling
from cotag.errors import CotagError
from cotag.learning.blocks import map_blocks, map_threads, row_blocks
from cotag.learning.folds import assign_folds

Sign: TypeAlias = Literal["positive", "negative", "both"]
DIRECTIONS = {"positive": (1,), "negative": (-1,), "both": (1, -1)}

# Section 7 of the paper.
STEP = 0.04
ITERATIONS = 20

STEP_ROWS = 192

FOLDS = 3
MAX_ITERATIONS = 1000


@np.errstate(over="ignore", invalid="ignore")
def diffuse(
    graph: Floats,
    gram: Floats | None = None,
    *,
    alpha: float = STEP,
    beta: float = STEP,
    iterations: int = ITERATIONS,
    sign: Sign = "positive",
) -> tuple[Floats, Floats]:
    """The kernel K and the final normalised graph: DASD given `gram`, which is SᵀS, else SD.

    A step is S ← S (I − αL) on the positive edges (equation 15) and S ← S (I + αL) on the
    negative (equation 17). A concept without edges stays as it is and takes no part.
    """
    affinities = {direction: normalised(direction * graph) for direction in DIRECTIONS[sign]}
    linked = {direction: affinity.sum(axis=1) > 0 for direction, affinity in affinities.items()}
    kernel: Floats = np.eye(len(graph), dtype=np.float32)
    for _ in range(iterations):
        for direction, affinity in affinities.items():
            step = direction * alpha * affinity
            np.fill_diagonal(step, 1 - direction * alpha * linked[direction])
            kernel, gram = _stepped(kernel, gram, step)
            if gram is not None:
                _link_nearest(affinity, gram, linked[direction], direction * beta)
    if not np.isfinite(kernel).all():
        raise CotagError("the diffusion overflows; lower alpha, beta or the iterations")
    final = [direction * np.maximum(affinity, 0) for direction, affinity in affinities.items()]
    return kernel, np.sum(final, axis=0)


def cubic_kernel(
    graph: Floats, *, alpha: float = STEP, iterations: int = ITERATIONS, sign: Sign = "positive"
) -> Floats:
    """Equation 9: SD's kernel as I − X + X²/2 − X³/6, with X = tαL."""
    x = np.zeros(graph.shape)
    for direction in DIRECTIONS[sign]:
        affinity = normalised(direction * graph)
        x += direction * iterations * alpha * (np.diag(affinity.any(axis=1)) - affinity)
    kernel: Floats = np.eye(len(graph)) - x + x @ x / 2 - x @ x @ x / 6
    return kernel.astype(np.float32)


def _stepped(kernel: Floats, gram: Floats | None, step: Floats) -> tuple[Floats, Floats | None]:
    """K T and T G T, without waking BLAS's threads before the next pass over S."""
    single, kernel = step.astype(np.float32), kernel.copy()
    stepped = None if gram is None else np.empty(gram.shape)

    @np.errstate(over="ignore", invalid="ignore")
    def fill(rows: slice) -> None:
        kernel[rows] = kernel[rows] @ single
        if gram is not None and stepped is not None:
            np.matmul(step[rows] @ gram, step, out=stepped[rows])

    list(map_threads(fill, row_blocks(len(step), STEP_ROWS)))
    return kernel, stepped


def _link_nearest(affinity: Floats, gram: Floats, linked: Mask, rate: float) -> None:
    """Add rate · (A + Aᵀ)/2 to `affinity`, where A holds each concept's largest cosine."""
    inverse = inverse_lengths(gram) * linked
    similarity = gram * inverse
    np.fill_diagonal(similarity, 0)
    concepts = np.flatnonzero(linked)
    nearest = similarity.argmax(axis=1)[concepts]
    gain = rate / 2 * similarity[concepts, nearest] * inverse[concepts]
    affinity[concepts, nearest] += gain
    affinity[nearest, concepts] += gain


@dataclass(frozen=True, eq=False)
class DiffusionKernel:
    """Scores times a fixed kernel."""

    scaling: Scaling
    kernel: Floats
    graph: Floats
    """The graph that the diffusion ended on."""

    reach = 0

    def adapted(self, table: ScoreSource) -> "DiffusionKernel":
        return replace(self, scaling=self.scaling.adapted(table))

    def apply(self, items: Items) -> Floats:
        refined = np.empty_like(items.scores, np.float32)

        def fill(rows: slice) -> None:
            np.matmul(self.scaling.apply(items.scores[rows]), self.kernel, out=refined[rows])

        list(map_blocks(fill, len(refined)))
        return refined


@dataclass(frozen=True, eq=False)
class AdaptiveGraph:
    """A graph that awaits the table it is to be adapted to."""

    scaling: Scaling
    graph: Floats
    alpha: float
    beta: float
    iterations: int
    sign: Sign

    reach = 0

    def adapted(self, table: ScoreSource) -> DiffusionKernel:
        scaling = self.scaling.adapted(table)
        kernel, graph = diffuse(
            self.graph,
            scaling.moments(table).gram,
            alpha=self.alpha,
            beta=self.beta,
            iterations=self.iterations,
            sign=self.sign,
        )
        return DiffusionKernel(scaling, kernel, graph)

    def apply(self, items: Items) -> Floats:
        return self.adapted(items).apply(items)


@dataclass(eq=False, kw_only=True)
class Diffuser(ABC):
    """What SD and DASD share. The graph is the given one, else from labels, else from scores."""

    graph: Floats | None = None
    neighbours: int = NEIGHBOURS
    sign: Sign = "positive"
    alpha: float = STEP
    iterations: int = ITERATIONS
    scale: Scale = "probability"

    def learn(
        self, train: ScoreSource, labels: Labels | None, table: ScoreSource | None = None
    ) -> DiffusionKernel | AdaptiveGraph:
        check_size(train.shape[1])
        require_choice("sign", self.sign, Sign)
        require_range("alpha", self.alpha, 0, 1)
        require_range("iterations", self.iterations, 0, MAX_ITERATIONS)
        scaling = Scaling.learn(train, self.scale)
        if self.graph is not None:
            graph = checked_graph(self.graph, train.shape[1])
        elif labels is not None:
            graph = signed_edges(label_correlation(labels.values), self.neighbours)
        else:
            graph = signed_edges(scaling.moments(train).correlation, self.neighbours)
        return self._model(scaling, graph)

    def cross_fit(
        self, table: ScoreSource, labels: Labels
    ) -> tuple[DiffusionKernel | AdaptiveGraph, Floats]:
        items = table.load(labels.rows)
        folds = assign_folds(len(labels.rows), FOLDS, items.groups)
        held_out = np.empty_like(items.scores)
        for fold in np.unique(folds):
            own = folds == fold
            model = self.learn(table, Labels(labels.rows[~own], labels.values[~own]))
            held_out[own] = model.adapted(table).apply(Items(items.scores[own]))
        return self.learn(table, labels), held_out

    @abstractmethod
    def _model(self, scaling: Scaling, graph: Floats) -> DiffusionKernel | AdaptiveGraph: ...


@dataclass(eq=False, kw_only=True)
class SD(Diffuser):
    """Semantic diffusion, by the exact kernel or its cubic approximation."""

    cubic: bool = False

    def _model(self, scaling: Scaling, graph: Floats) -> DiffusionKernel:
        if self.cubic:
            kernel = cubic_kernel(
                graph, alpha=self.alpha, iterations=self.iterations, sign=self.sign
            )
        else:
            kernel, _ = diffuse(graph, alpha=self.alpha, iterations=self.iterations, sign=self.sign)
        return DiffusionKernel(scaling, kernel, graph)


@dataclass(eq=False, kw_only=True)
class DASD(Diffuser):
    """Domain adaptive semantic diffusion."""

    beta: float = STEP

    def _model(self, scaling: Scaling, graph: Floats) -> AdaptiveGraph:
        require_range("beta", self.beta, 0, 1)
        return AdaptiveGraph(scaling, graph, self.alpha, self.beta, self.iterations, self.sign)
