"""One scikit-learn transformer a method. Each takes its parameters from the method's dataclass."""

from typing import Any, cast

from cotag.arrays import Floats
from cotag.context.auto.method import Auto
from cotag.context.auto.model import AutoModel, ConceptEffects
from cotag.context.base import Refiner
from cotag.context.method import column_numbers
from cotag.context.papers.diffusion import DASD, SD, DiffusionKernel
from cotag.context.papers.multi_concept import BinnedBayes, LinearSVM, Logistic, RbfSVM


class AutoRefiner(Refiner, Auto):
    """The default: blend the views of each concept that held-out labels show to help.

    Without labels it applies only what the scores themselves show to be safe.

    Parameters
    ----------
    graph : array, concepts × concepts, optional
        Edge weights, negative where concepts exclude each other.

    Examples
    --------
    >>> AutoRefiner().fit([[0.9, 0.8], [0.1, 0.3]]).summary()
    'Without labels the scores stay as they are: there are fewer than 16 concepts.'
    """

    def summary(self) -> str:
        """The views that `fit` chose and the gain it expects."""
        concepts = list(self.get_feature_names_out())
        return cast(AutoModel, self.model_).summary(concepts)

    def explain(
        self,
        X: Any,
        row: int,
        concept: int | str,
        *,
        groups: Any = None,
        times: Any = None,
        embeddings: Any = None,
    ) -> ConceptEffects:
        """How each column of `X` raised or lowered one row's score for `concept`."""
        items = self._items(X, groups, times, embeddings, reset=False)
        (column,) = column_numbers([concept], self.get_feature_names_out())
        return cast(AutoModel, self.model_).explain(items, row, column)


class SemanticDiffusion(Refiner, SD):
    """Semantic diffusion (SD): smooth each item's scores over the concept graph.

    Jiang, Wang, Chang and Ngo, "Domain adaptive semantic diffusion for large scale context-based
    video annotation", ICCV 2009, section 4.

    Parameters
    ----------
    graph : array, concepts × concepts, optional
        Edge weights, negative for the negative graph. Default: learned from `y`, else from `X`.
    neighbours : int
        Edges kept for each concept of a learned graph.
    sign : "positive", "negative" or "both"
        The graph to diffuse over; "both" alternates.
    alpha : float
        Step size.
    iterations : int
    scale : "probability", "raw" or "standard"
        "probability" passes a table that leaves 0–1 through the logistic function.
    cubic : bool
        Use the cubic approximation of equation 9 in place of the exact kernel.

    Examples
    --------
    >>> refiner = SemanticDiffusion(graph=[[0, 1], [1, 0]], alpha=0.25, iterations=1)
    >>> refiner.fit_transform([[1.0, 0.0]]).tolist()
    [[0.75, 0.25]]
    """


class AdaptiveDiffusion(Refiner, DASD):
    """Domain adaptive semantic diffusion (DASD), section 5 of the same paper.

    `transform` adapts the graph to the scores it is given, so a row's result depends on the others.

    Parameters
    ----------
    graph, neighbours, sign, alpha, iterations, scale
        As for `SemanticDiffusion`.
    beta : float
        Step size of the graph's adaptation.

    Examples
    --------
    >>> refiner = AdaptiveDiffusion(graph=[[0, 1], [1, 0]], beta=0.5, iterations=1).fit([[1, 1]])
    >>> refiner.adapted_graph([[0.5, 0.5]]).round(2).tolist()
    [[0.0, 1.5], [1.5, 0.0]]
    """

    def adapted_graph(self, X: Any) -> Floats:
        """The normalised graph, concepts × concepts, after adapting to the scores `X`."""
        items = self._items(X, None, None, None, reset=False)
        return cast(DiffusionKernel, self.model_.adapted(items)).graph


class NaiveBayes(Refiner, BinnedBayes):
    """Naive Bayes for each concept, on all concepts' binned probabilities.

    Xie, Yan and Yang, "Multi-concept learning with large-scale multimedia lexicons", ICIP 2008.

    Parameters
    ----------
    inputs : names or column numbers, optional
        The concepts that the models read. Default: all.
    halves : bool
        Average one model from each half of the training rows, in place of one from all.
    fuse : bool
        Average the models' probability with the baseline's; else give their log-odds or margins.
    standardise : bool
        In fusion, standardise both the models' output and the baseline before the logistic
        function. Default: true here, and false for the other classifiers.
    bins : int
        Equal bins on 0–1.
    smoothing : float
        The weight of P(x) in the estimate of P(x|y).

    Examples
    --------
    >>> scores, labels = [[0.5, 0.9], [0.5, 0.1]], [[1, 1], [0, 0]]
    >>> refiner = NaiveBayes(halves=False).fit(scores, labels)
    >>> (refiner.transform(scores)[:, 0] > 0.5).tolist()
    [True, False]
    """


class LogisticRefiner(Refiner, Logistic):
    """Logistic regression for each concept, on all concepts' scores.

    Parameters
    ----------
    inputs, halves, fuse, standardise
        As for `NaiveBayes`.
    scale : "standard", "probability" or "raw"
        How the models read the scores.
    cost : float
        scikit-learn's C: the weight of the loss against ½‖w‖².

    Examples
    --------
    >>> scores, labels = [[0.5, 0.9], [0.5, 0.1]], [[1, 1], [0, 0]]
    >>> refined = LogisticRefiner(halves=False).fit(scores, labels).transform(scores)
    >>> bool(refined[0, 0] > refined[1, 0])
    True
    """


class LinearSVMRefiner(Refiner, LinearSVM):
    """A linear SVM for each concept, on all concepts' scores.

    Parameters
    ----------
    inputs, halves, fuse, standardise, scale, cost
        As for `LogisticRefiner`.

    Examples
    --------
    >>> scores, labels = [[0.5, 0.9], [0.5, 0.1]], [[1, 1], [0, 0]]
    >>> refined = LinearSVMRefiner(halves=False).fit(scores, labels).transform(scores)
    >>> bool(refined[0, 0] > refined[1, 0])
    True
    """


class RbfSVMRefiner(Refiner, RbfSVM):
    """An SVM with an RBF kernel for each concept, on all concepts' scores.

    Parameters
    ----------
    inputs, halves, fuse, standardise, scale, cost
        As for `LogisticRefiner`.
    gamma : float, optional
        The kernel is exp(−γ‖x − x′‖²). Default: 1 / (inputs × their variance).

    Examples
    --------
    >>> scores, labels = [[0.5, 0.9], [0.5, 0.1]], [[1, 1], [0, 0]]
    >>> refined = RbfSVMRefiner(halves=False).fit(scores, labels).transform(scores)
    >>> bool(refined[0, 0] > refined[1, 0])
    True
    """


TRANSFORMERS: tuple[type[Refiner], ...] = (
    AutoRefiner,
    SemanticDiffusion,
    AdaptiveDiffusion,
    NaiveBayes,
    LogisticRefiner,
    LinearSVMRefiner,
    RbfSVMRefiner,
)
