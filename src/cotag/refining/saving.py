"""Fitted refiners saved to a file, to be applied to later scores."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cotag.context.method import METHODS, RefinerModel, method_class, option_names
from cotag.errors import CotagError
from cotag.storage import load_tree, save_tree

if TYPE_CHECKING:
    from cotag.context.base import Refiner


@dataclass(frozen=True, eq=False)
class SavedRefiner:
    """A model, with the method that learned it and the concepts it reads."""

    method: str
    options: dict[str, Any]
    concepts: tuple[str, ...]
    has_names: bool
    """False if it learned from a bare matrix, whose concepts are column numbers."""
    model: RefinerModel


def save_refiner(refiner: "Refiner", path: str | os.PathLike[str]) -> None:
    """Save a fitted transformer for `load_refiner` and `cotag refine --refiner`.

    Parameters
    ----------
    refiner : Refiner
        Any fitted transformer of `cotag.context`.
    path : path
        A new file, or a saved refiner to replace.

    Examples
    --------
    >>> from cotag.context import SemanticDiffusion
    >>> save_refiner(SemanticDiffusion(alpha=0.1).fit([[0.9, 0.8], [0.1, 0.3]]), "sd.refiner")
    >>> load_refiner("sd.refiner")
    SemanticDiffusion(alpha=0.1)
    """
    save_tree(as_fitted(refiner), Path(path))


def load_refiner(path: str | os.PathLike[str]) -> "Refiner":
    """The fitted transformer that `save_refiner` or `cotag refine --save` saved.

    Parameters
    ----------
    path : path
        A file from this or any earlier release. Loading runs no code from it.

    Examples
    --------
    >>> load_refiner("street.refiner").transform(scores)  # doctest: +SKIP
    """
    from cotag.context.transformers import TRANSFORMERS

    fitted = as_fitted(path)
    kind = next(kind for kind in TRANSFORMERS if issubclass(kind, method_class(fitted.method)))
    refiner = kind(**fitted.options)
    refiner.model_, refiner.n_features_in_ = fitted.model, len(fitted.concepts)
    if fitted.has_names:
        refiner.feature_names_in_ = np.array(fitted.concepts, object)
    return refiner


def as_fitted(refiner: "Refiner | str | os.PathLike[str]") -> SavedRefiner:
    """What a fitted transformer or a saved file holds."""
    if isinstance(refiner, str | os.PathLike):
        return load_tree(Path(refiner), SavedRefiner, "a refiner")
    if not hasattr(refiner, "model_"):
        raise CotagError("the refiner has not been fitted")
    name = next(name for name in METHODS if isinstance(refiner, method_class(name)))
    options = {option: getattr(refiner, option) for option in option_names(name)}
    if options.get("graph") is not None:
        options["graph"] = np.asarray(options["graph"], np.float64)
    if options.get("inputs") is not None:
        options["inputs"] = list(options["inputs"])
    concepts = getattr(refiner, "feature_names_in_", range(refiner.n_features_in_))
    has_names = hasattr(refiner, "feature_names_in_")
    return SavedRefiner(name, options, tuple(map(str, concepts)), has_names, refiner.model_)
