"""The scikit-learn face of a method."""

from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from cotag.arrays import Floats, in_order_of
from cotag.context.items import Items, Labels
from cotag.context.method import Method, column_numbers, learn_within, with_input_columns
from cotag.context.papers.multi_concept import MultiConcept
from cotag.errors import CotagError
from cotag.metrics.precision import mean_average_precision


class Refiner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Makes a transformer of a method: `class NaiveBayes(Refiner, BinnedBayes)`.

    `X` is items × concepts. `y` holds 1, 0, or NaN for unjudged, in the shape of `X`; if both are
    frames it may have only some of the columns, in any order. It may be sparse, or one class for
    each item: the name or number of a column of `X`. `groups`, `times` and `embeddings` have a row
    for each item, and scikit-learn's metadata routing passes them by default.

    Attributes
    ----------
    model_ : Model
        What `fit` learned.
    """

    _about_items: ClassVar = {"groups": True, "times": True, "embeddings": True}
    __metadata_request__fit = __metadata_request__transform = _about_items

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
        embeddings: Any = None,
    ) -> Self:
        """Learn from scores and their labels."""
        items = self._items(X, groups, times, embeddings, reset=True)
        self.model_ = self._method().learn(items, self._labels(y, items))
        return self

    def transform(
        self, X: Any, *, groups: Any = None, times: Any = None, embeddings: Any = None
    ) -> Floats:
        """The refined scores, float32 in the shape of `X`."""
        items = self._items(X, groups, times, embeddings, reset=False)
        return self.model_.adapted(items).apply(items)

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
        embeddings: Any = None,
    ) -> Floats:
        """Learn and refine; unlike after `fit`, a labelled row gets a held-out prediction."""
        items = self._items(X, groups, times, embeddings, reset=True)
        self.model_, held_out = learn_within(self._method(), items, self._labels(y, items))
        return held_out.patch(self.model_.adapted(items).apply(items), np.arange(items.shape[0]))

    def score(self, X: Any, y: Any) -> float:
        """Mean average precision of the refined scores, which `GridSearchCV` maximises."""
        return mean_average_precision(self._label_columns(y), np.asarray(self.transform(X)))

    def _method(self) -> Method:
        concepts = self.get_feature_names_out()
        method: Any = with_input_columns(cast(Method, self), concepts)
        if hasattr(getattr(self, "graph", None), "columns") and hasattr(self, "feature_names_in_"):
            method.graph = _graph_by_name(self.graph, list(concepts))
        return cast(Method, method)

    def _items(self, X: Any, groups: Any, times: Any, embeddings: Any, *, reset: bool) -> Items:
        if not reset:
            check_is_fitted(self, "model_")
        scores = validate_data(self, X, dtype=np.float32, reset=reset)
        check_consistent_length(scores, groups, times, embeddings)
        return Items.of(scores, groups, times, embeddings)

    def _labels(self, y: Any, items: Items) -> Labels | None:
        if y is None and isinstance(self, MultiConcept):
            raise CotagError("this method requires y to be passed, but the target y is None")
        if y is None:
            return None
        values = self._label_columns(y)
        if values.shape != items.shape:
            raise CotagError(f"the labels' shape is {values.shape}, the scores' {items.shape}")
        if not ((values == 0) | (values == 1) | np.isnan(values)).all():
            raise CotagError("labels must be 1, 0, or NaN for unjudged")
        labels = Labels.of(values)
        return labels if len(labels.rows) else None

    def _label_columns(self, y: Any) -> Floats:
        values = in_order_of(getattr(self, "feature_names_in_", None), y)
        if values.ndim != 1:
            return values.astype(np.float32, copy=False)
        if self.n_features_in_ == 1 and np.isin(values, (0, 1)).all():
            return values[:, None].astype(np.float32)
        classes = values.astype(object)[:, None]
        named = classes == self.get_feature_names_out()
        labels = named | (classes == np.arange(self.n_features_in_))
        if not labels.any():
            raise CotagError(
                f"y has one value an item, and none is the name or number of one of the "
                f"{self.n_features_in_} feature(s); give labels as items × concepts"
            )
        return np.asarray(labels, np.float32)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        tags.target_tags.required = isinstance(self, MultiConcept)
        return tags


def _graph_by_name(graph: Any, concepts: list[str]) -> Floats:
    """A square frame's weights in the order of the concepts. Its rows follow its index, if any."""
    if set(getattr(graph, "index", ())) == set(graph.columns):
        graph = graph.loc[graph.columns]
    if not all(isinstance(name, str) for name in graph.columns):
        return np.asarray(graph)
    order = column_numbers(concepts, graph.columns)
    return np.asarray(graph)[np.ix_(order, order)]
