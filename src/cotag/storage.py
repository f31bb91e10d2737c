"""Fitted models on disk without pickle: a safetensors file whose header describes a tree.

A tree is made of JSON values, arrays, tuples, dictionaries with text keys and cotag's own
dataclasses. Loading builds nothing else, so a file from a stranger runs none of their code.
"""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from cotag.errors import CotagError
from cotag.output import FileKind, replacing

T = TypeVar("T")

FORMAT = 1
SAVED = FileKind("a file saved by cotag", rb'(?s).{8}\{"__metadata__":\{"cotag":')
CLASSES = {
    "cotag.api.saving:Fitted": "refining.saving:SavedRefiner",
    "cotag.api.model_weights:Refinement": "training.weights:CalibratedRefiner",
    "cotag.api.model_weights:Weights": "training.weights:ModelWeights",
    "cotag.context.auto.blend:Blend": "context.auto.blend:Blend",
    "cotag.context.auto.columns:ScoreScale": "context.auto.columns:ScoreScale",
    "cotag.context.auto.gain:Gain": "context.auto.gain:Gain",
    "cotag.context.auto.model:AutoModel": "context.auto.model:AutoModel",
    "cotag.context.auto.model:Evidence": "context.auto.gain:HeldOutEvidence",
    "cotag.context.auto.self_training:SelfTrained": "context.auto.zero_shot:SelfTrained",
    "cotag.context.auto.unlabelled:Unlabelled": "context.auto.unlabelled:UnlabelledModel",
    "cotag.context.auto.views:Diffusion": "context.auto.views:GraphView",
    "cotag.context.auto.views:LinearRidge": "context.auto.views:RidgeView",
    "cotag.context.auto.views:Plain": "context.auto.views:FixedView",
    "cotag.context.auto.views:RadialRidge": "context.auto.views:KernelView",
    "cotag.context.auto.views:Space": "context.auto.views:FeatureSpace",
    "cotag.context.diffusers:Adaptable": "context.papers.diffusion:AdaptiveGraph",
    "cotag.context.diffusers:Diffused": "context.papers.diffusion:DiffusionKernel",
    "cotag.context.multi_concept:Ensemble": "context.papers.multi_concept:MultiConceptModel",
    "cotag.context.multi_concept:Member": "context.papers.multi_concept:EnsembleMember",
    "cotag.context.scaling:Scaling": "context.scaling:Scaling",
    "cotag.context.scaling:Standard": "context.scaling:Standardiser",
    "cotag.detectors.classic.calibration:Calibration": "learning.calibration:Calibration",
    "cotag.detectors.classic.ensemble:Ensemble": "detectors.classic.ensemble:FusedSVMs",
    "cotag.detectors.classic.machines:Machines": "detectors.classic.ensemble:FeatureSVMs",
    "cotag.learning.bayes:Bayes": "learning.bayes:Bayes",
    "cotag.learning.linear:Linear": "learning.linear:Linear",
    "cotag.learning.rbf:KernelMachine": "learning.rbf:KernelMachine",
    "cotag.learning.ridge:KernelRidge": "learning.ridge:KernelRidge",
}
"""The name under which each class is stored, and where in cotag the class lies today.

Stored names and the classes' fields are part of the format, and never change. When a class moves or
is renamed, only the right side does. Whatever a user's file can hold must be listed.
"""
STORED_NAMES = {f"cotag.{place}": name for name, place in CLASSES.items()}
CACHEABLE = ("cotag.context.", "cotag.detectors.", "cotag.learning.", "cotag.library.")
"""Other dataclasses of these packages are stored by their place, which will do for a cache."""


def save_tree(tree: object, path: Path, inputs: Iterable[object] = ()) -> None:
    """Write a tree, and never over one of `inputs`."""
    arrays: dict[str, Any] = {}
    header = json.dumps({"format": FORMAT, "tree": _encoded(tree, arrays)})
    with replacing(path, inputs, SAVED) as scratch:
        scratch.write_bytes(save(arrays, {"cotag": header}))


def load_tree(path: Path, kind: type[T], what: str) -> T:
    """Read a tree whose root is a `kind`; messages call that `what`."""
    path.open("rb").close()  # Unlike safetensors, this names the file and the cause.
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["cotag"])
            version = header["format"]
            tree = _decoded(header["tree"], file) if version == FORMAT else None
    except (SafetensorError, ValueError, TypeError, LookupError, AttributeError, ImportError):
        raise CotagError(f"{path} is not {what} saved by cotag, or is damaged") from None
    if version != FORMAT:
        raise CotagError(
            f"{path} is in format {version}, and this cotag reads {FORMAT}; upgrade it"
        )
    if not isinstance(tree, kind):
        raise CotagError(f"{path} was saved by cotag but is not {what}")
    return tree


def _encoded(node: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(node, np.ndarray):
        key = str(len(arrays))
        arrays[key] = np.asarray(node, order="C")
        return {"array": key}
    if is_dataclass(node):
        values = {field.name: getattr(node, field.name) for field in fields(node) if field.init}
        return {"class": _name_of(type(node)), **_encoded(values, arrays)}
    if isinstance(node, dict):
        return {"fields": {key: _encoded(value, arrays) for key, value in node.items()}}
    if isinstance(node, tuple | list | range):
        return [_encoded(item, arrays) for item in node]
    return node.item() if isinstance(node, np.generic) else node


def _decoded(node: Any, file: Any) -> Any:
    if isinstance(node, list):
        return tuple(_decoded(item, file) for item in node)
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return file.get_tensor(node["array"])
    values = {key: _decoded(value, file) for key, value in node["fields"].items()}
    return _own_dataclass(node["class"])(**values) if "class" in node else values


def _own_dataclass(name: str) -> Any:
    if name in CLASSES:
        return resolve_name(f"cotag.{CLASSES[name]}")
    if name.startswith(CACHEABLE):
        kind = resolve_name(name)
        if isinstance(kind, type) and is_dataclass(kind) and _name_of(kind) == name:
            return kind
    raise TypeError(name)


def _name_of(kind: type) -> str:
    place = f"{kind.__module__}:{kind.__name__}"
    return STORED_NAMES.get(place, place)
