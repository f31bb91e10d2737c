"""Any scikit-learn classifier, with its scores refined by context."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from cotag.arrays import Floats, dense, in_order_of
from cotag.context.auto.columns import probabilities
from cotag.context.scaling import Standardiser
from cotag.context.transformers import AutoRefiner
from cotag.errors import CotagError
from cotag.learning.calibration import fit_calibration
from cotag.metrics.classification import best_thresholds
from cotag.metrics.precision import mean_average_precision

MAX_FEATURES = 4096
"""Wider features are not used as embeddings: whitening takes time in the cube of their number."""
STEADY_POSITIVES = 10
"""With so many positives, a concept's own threshold counts as much as the one that suits all."""


class ContextClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A multi-label classifier whose scores are refined by what its other concepts say.

    The refiner learns from cross-fitted scores, which are as uncertain as those of new items.
    The classifier is then fitted on all items.

    Parameters
    ----------
    estimator : classifier
        Takes a matrix of labels, and has `predict_proba` or `decision_function`.
    refiner : Refiner, optional
        Default: `AutoRefiner()`.
    cv : int or splitter
        The folds for cross-fitting. A number keeps each of the `groups` within one fold.
    use_features : bool
        Also give the refiner `X` as embeddings, if it is a dense matrix of finite numbers.
    n_jobs : int, optional
        How many folds are fitted at once.

    Attributes
    ----------
    estimator_ : classifier
    refiner_ : Refiner
        Needs nothing but `X`. Its `summary()` says what it chose.
    thresholds_ : array
        For each concept, the probability from which `predict` says 1, chosen for its F1.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.multiclass import OneVsRestClassifier
    >>> X, y = make_multilabel_classification(200, random_state=0)
    >>> model = ContextClassifier(OneVsRestClassifier(LogisticRegression())).fit(X, y)
    >>> model.predict_proba(X).shape, model.thresholds_.shape
    ((200, 5), (5,))
    """

    _about_items: ClassVar = {"groups": True, "times": True, "embeddings": True}
    __metadata_request__fit = __metadata_request__score = _about_items
    __metadata_request__predict = __metadata_request__predict_proba = _about_items

    def __init__(
        self,
        estimator: Any,
        refiner: Any = None,
        *,
        cv: Any = 5,
        use_features: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.refiner = refiner
        self.cv = cv
        self.use_features = use_features
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, times: Any = None, embeddings: Any = None
    ) -> Self:
        """Learn from labels of 1 and 0, items × concepts, or from one class for each item.

        Given `times` or `embeddings`, a second refiner learns to use them. It serves the calls
        that pass them too; scikit-learn's named scorers pass nothing but `X`.
        """
        validate_data(self, X, y, skip_check_array=True)
        target, labels = self._learn_concepts(y)
        X, target, groups = indexable(X, target, groups)
        self.estimator_ = clone(self.estimator).fit(X, target)
        scores = self._cross_fitted(X, target, labels, groups)
        features = _as_embeddings(X) if self.use_features else None
        refiner = AutoRefiner() if self.refiner is None else self.refiner
        # The refiner's folds are blocks of rows. In this order they keep groups together, and
        # the refiner does not come to rely on groups.
        order = np.arange(len(labels)) if groups is None else np.argsort(groups, kind="stable")
        vectors = None if features is None else features[order]
        self._plain = _FittedStage(refiner, scores[order], labels[order], embeddings=vectors)
        self._informed = None
        if times is not None or embeddings is not None:
            vectors = features if embeddings is None else embeddings
            self._informed = _FittedStage(
                refiner, scores, labels, groups=groups, times=times, embeddings=vectors
            )
        self._reads_features = features is not None
        self.refiner_, self.thresholds_ = self._plain.refiner, self._plain.thresholds
        return self

    def predict_proba(
        self, X: Any, *, groups: Any = None, times: Any = None, embeddings: Any = None
    ) -> Floats:
        """Each concept's probability, items × concepts."""
        stage = self._stage(times, embeddings)
        scores = _scores(self.estimator_, X, self.classes_)
        if stage is self._plain:
            groups = times = embeddings = None
        if embeddings is None and self._reads_features:
            embeddings = dense(X)
        chances = stage.probabilities(scores, groups=groups, times=times, embeddings=embeddings)
        return chances if self._is_multilabel else chances / chances.sum(axis=1, keepdims=True)

    def predict(
        self, X: Any, *, groups: Any = None, times: Any = None, embeddings: Any = None
    ) -> Any:
        """1 where a probability reaches its concept's threshold; or else the likeliest class."""
        chances = self.predict_proba(X, groups=groups, times=times, embeddings=embeddings)
        if not self._is_multilabel:
            return self.classes_[chances.argmax(axis=1)]
        return (chances >= self._stage(times, embeddings).thresholds).astype(self.classes_.dtype)

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: None = None,
        *,
        groups: Any = None,
        times: Any = None,
        embeddings: Any = None,
    ) -> float:
        """The mean average precision. `sample_weight` must be None, as `Pipeline` passes it."""
        if sample_weight is not None:
            raise CotagError("mean average precision takes no sample weights")
        chances = self.predict_proba(X, groups=groups, times=times, embeddings=embeddings)
        if not self._is_multilabel:
            return mean_average_precision(column_or_1d(y)[:, None] == self.classes_, chances)
        return mean_average_precision(in_order_of(self._concepts, y), chances)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.classifier_tags.multi_label = inner.input_tags, True
        return tags

    def _learn_concepts(self, y: Any) -> tuple[Any, Floats]:
        """`y` as the estimator takes it, and as a matrix of labels."""
        self._concepts = list(y.columns) if hasattr(y, "columns") else None
        target = dense(y)
        kind = type_of_target(target, input_name="y", raise_unknown=True)
        self._is_multilabel = kind == "multilabel-indicator" and np.isin(target, (0, 1)).all()
        if self._is_multilabel:
            # With a single list of classes, scorers would take two concepts for one binary one.
            self.classes_ = np.tile(np.array([0, 1], target.dtype), (target.shape[1], 1))
            return target, target.astype(np.float32)
        if kind not in ("binary", "multiclass"):
            raise CotagError(f"Unknown label type: {kind}; give a matrix of 1 and 0, or classes")
        target = column_or_1d(target, warn=True)
        self.classes_ = np.unique(target)
        if len(self.classes_) == 1:
            raise CotagError("y holds only one class; there is nothing to tell it from")
        return target, (target[:, None] == self.classes_).astype(np.float32)

    def _cross_fitted(self, X: Any, target: Any, labels: Floats, groups: Any) -> Floats:
        def fold_scores(train: Any, test: Any) -> Floats:
            model = clone(self.estimator).fit(_safe_indexing(X, train), target[train])
            scores = _scores(model, _safe_indexing(X, test), self.classes_)
            # For a concept that it never saw, an estimator's constant is on no scale.
            return np.where(labels[train].any(axis=0), scores, np.nanmin(scores))

        folds = list(self._splitter(labels, groups).split(X, target, groups))
        tested = np.concatenate([test for _, test in folds])
        if not np.array_equal(np.sort(tested), np.arange(len(labels))):
            raise CotagError("cv must test every item once, as KFold and GroupKFold do")
        parts = Parallel(self.n_jobs)(delayed(fold_scores)(*fold) for fold in folds)
        return np.concatenate(parts)[np.argsort(tested)]

    def _splitter(self, labels: Floats, groups: Any) -> Any:
        if not isinstance(self.cv, int | np.integer):
            return check_cv(self.cv)
        if groups is not None:
            return GroupKFold(min(self.cv, len(np.unique(groups))))
        if self._is_multilabel:
            return KFold(self.cv, shuffle=True, random_state=0)
        folds = np.clip(int(labels.sum(axis=0).max()), 2, self.cv)
        return StratifiedKFold(folds, shuffle=True, random_state=0)

    def _stage(self, times: Any, embeddings: Any) -> "_FittedStage":
        check_is_fitted(self, "refiner_")
        is_informed = times is not None or embeddings is not None
        return self._informed if is_informed and self._informed else self._plain


class _FittedStage:
    """A fitted refiner, what makes probabilities of its scores, and the concepts' thresholds."""

    def __init__(self, refiner: Any, scores: Floats, labels: Floats, **about: Any) -> None:
        self.refiner = clone(refiner)
        held_out = np.asarray(self.refiner.fit_transform(scores, labels, **about))
        self.standard = self.calibration = None
        if held_out.min() < 0 or held_out.max() > 1:
            self.standard = Standardiser.of(held_out)
            self.calibration = fit_calibration(self.standard.apply(held_out), labels)
        chances, positives = self._calibrated(held_out), labels.sum(axis=0)
        trust = positives / (positives + STEADY_POSITIVES)
        shared = best_thresholds(labels.ravel(), chances.ravel())
        own = best_thresholds(labels, chances)
        self.thresholds = np.nan_to_num(trust * np.nan_to_num(own) + (1 - trust) * shared, nan=0.5)

    def probabilities(self, scores: Floats, **about: Any) -> Floats:
        return self._calibrated(np.asarray(self.refiner.transform(scores, **about)))

    def _calibrated(self, refined: Floats) -> Floats:
        if self.standard and self.calibration:
            refined = probabilities(self.calibration(self.standard.apply(refined)))
        return np.clip(refined.astype(np.float64), np.finfo(float).tiny, np.nextafter(1, 0))


def _scores(model: Any, X: Any, classes: Any) -> Floats:
    """A fitted classifier's scores as items × concepts, whichever layout it gives them in."""
    has_probabilities = hasattr(model, "predict_proba")
    scores = model.predict_proba(X) if has_probabilities else model.decision_function(X)
    if isinstance(scores, list):
        pairs = zip(scores, model.classes_, strict=True)
        return np.column_stack([chances @ (seen == 1) for chances, seen in pairs])
    if classes.ndim == 2:
        return dense(scores)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    every = np.full((len(scores), len(classes)), scores.min())
    every[:, classes.searchsorted(model.classes_)] = scores
    return every


def _as_embeddings(X: Any) -> Floats | None:
    if hasattr(X, "toarray"):
        return None
    matrix = np.asarray(X, object if isinstance(X, list) and isinstance(X[0], str) else None)
    if matrix.ndim != 2 or matrix.shape[1] > MAX_FEATURES:
        return None
    return matrix if matrix.dtype.kind in "biuf" and np.isfinite(matrix).all() else None
