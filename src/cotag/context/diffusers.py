"""SD and DASD as methods: where the graph comes from, and how a kernel meets a table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from cotag.arrays import Floats
from cotag.context.diffusion import ITERATIONS, STEP, Sign, cubic_kernel, diffuse
from cotag.context.graph import (
    NEIGHBOURS,
    check_size,
    checked_graph,
    label_correlation,
    signed_edges,
)
from cotag.context.items import Items, Labels, Source
from cotag.context.options import require_choice, require_range
from cotag.context.scaling import Scale, Scaling
from cotag.learning.blocks import map_blocks
from cotag.learning.folds import assign_folds

FOLDS = 3
MAX_ITERATIONS = 1000


@dataclass(frozen=True, eq=False)
class Diffused:
    """Scores times a fixed kernel."""

    scaling: Scaling
    kernel: Floats
    graph: Floats
    """The graph that the diffusion ended on."""

    reach = 0

    def adapted(self, table: Source) -> "Diffused":
        return replace(self, scaling=self.scaling.adapted(table))

    def apply(self, items: Items) -> Floats:
        refined = np.empty_like(items.scores, np.float32)

        def fill(rows: slice) -> None:
            np.matmul(self.scaling.apply(items.scores[rows]), self.kernel, out=refined[rows])

        list(map_blocks(fill, len(refined)))
        return refined


@dataclass(frozen=True, eq=False)
class Adaptable:
    """A graph that awaits the table it is to be adapted to."""

    scaling: Scaling
    graph: Floats
    alpha: float
    beta: float
    iterations: int
    sign: Sign

    reach = 0

    def adapted(self, table: Source) -> Diffused:
        scaling = self.scaling.adapted(table)
        kernel, graph = diffuse(
            self.graph,
            scaling.moments(table).gram,
            alpha=self.alpha,
            beta=self.beta,
            iterations=self.iterations,
            sign=self.sign,
        )
        return Diffused(scaling, kernel, graph)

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
        self, train: Source, labels: Labels | None, table: Source | None = None
    ) -> Diffused | Adaptable:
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

    def cross_fit(self, table: Source, labels: Labels) -> tuple[Diffused | Adaptable, Floats]:
        items = table.take(labels.rows)
        folds = assign_folds(len(labels.rows), FOLDS, items.groups)
        held_out = np.empty_like(items.scores)
        for fold in np.unique(folds):
            own = folds == fold
            model = self.learn(table, Labels(labels.rows[~own], labels.values[~own]))
            held_out[own] = model.adapted(table).apply(Items(items.scores[own]))
        return self.learn(table, labels), held_out

    @abstractmethod
    def _model(self, scaling: Scaling, graph: Floats) -> Diffused | Adaptable: ...


@dataclass(eq=False, kw_only=True)
class SD(Diffuser):
    """Semantic diffusion, by the exact kernel or its cubic approximation."""

    cubic: bool = False

    def _model(self, scaling: Scaling, graph: Floats) -> Diffused:
        if self.cubic:
            kernel = cubic_kernel(
                graph, alpha=self.alpha, iterations=self.iterations, sign=self.sign
            )
        else:
            kernel, _ = diffuse(graph, alpha=self.alpha, iterations=self.iterations, sign=self.sign)
        return Diffused(scaling, kernel, graph)


@dataclass(eq=False, kw_only=True)
class DASD(Diffuser):
    """Domain adaptive semantic diffusion."""

    beta: float = STEP

    def _model(self, scaling: Scaling, graph: Floats) -> Adaptable:
        require_range("beta", self.beta, 0, 1)
        return Adaptable(scaling, graph, self.alpha, self.beta, self.iterations, self.sign)
