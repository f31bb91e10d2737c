"""The scikit-learn face of a method."""

from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from cotag.arrays import Floats
from cotag.context.items import Items, Labels
from cotag.context.method import Method, learn_within, with_input_columns
from cotag.errors import CotagError
from cotag.metrics.precision import mean_average_precision
from cotag.names import concept_key


class Refiner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Makes a transformer of a method: `class NaiveBayes(Refiner, BinnedBayes)`.

    `X` is items × concepts. `y` holds 1, 0, or NaN for unjudged, in the shape of `X`; if both are
    frames it may have only some of the columns, in any order. `groups`, `times` and `embeddings`
    have a row for each item.

    Attributes
    ----------
    model_ : Model
        What `fit` learned.
    """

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
        return with_input_columns(cast(Method, self), self.get_feature_names_out())

    def _items(self, X: Any, groups: Any, times: Any, embeddings: Any, *, reset: bool) -> Items:
        if not reset:
            check_is_fitted(self, "model_")
        scores = validate_data(self, X, dtype=np.float32, reset=reset)
        check_consistent_length(scores, groups, times, embeddings)
        return Items.of(scores, groups, times, embeddings)

    def _labels(self, y: Any, items: Items) -> Labels | None:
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
        values = np.asarray(y, np.float32)
        if not (hasattr(y, "columns") and hasattr(self, "feature_names_in_")):
            return values
        places = {concept_key(name): place for place, name in enumerate(self.feature_names_in_)}
        columns = np.array([places.get(concept_key(str(name)), -1) for name in y.columns])
        if (columns < 0).all():
            raise CotagError("no column of the labels is named like a column of the scores")
        aligned = np.full((len(values), self.n_features_in_), np.nan, np.float32)
        aligned[:, columns[columns >= 0]] = values[:, columns >= 0]
        return aligned
