"""A trained model's folder: writing it, and opening it as a detector.

The folder holds a small JSON manifest and a file of weights that is named by its checksum. A new
model's weights go beside the old, and replacing the manifest then switches over in one step.
"""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cotag.arrays import Picture
from cotag.detectors.lexicon import Concept
from cotag.detectors.protocol import ConceptLogits
from cotag.errors import CotagError
from cotag.output import filling
from cotag.storage import load_tree, save_tree

if TYPE_CHECKING:
    from cotag.training.weights import ModelWeights

MANIFEST = "cotag-model.json"
"""The file that marks a folder as a model written by `cotag train`."""
FORMAT = 1
"""Goes up with any change to the features, to the grid of settings or to `ModelWeights`."""
WEIGHTS = re.compile(r"cotag-[0-9a-f]{16}\.safetensors")
"""Such a name sorts before the manifest's, and so is moved into place first."""


def is_trained_model(folder: str | Path) -> bool:
    """Whether `cotag train` wrote this folder."""
    return (Path(folder) / MANIFEST).is_file()


def save_model(folder: Path, concepts: Sequence[str], weights: "ModelWeights") -> None:
    """Write a model, or replace the one in `folder` and leave any other file there alone."""
    with filling(folder) as scratch:
        unnamed = scratch / "weights"
        save_tree(weights, unnamed)
        name = unnamed.rename(scratch / _weights_name(unnamed)).name
        manifest = {"format": FORMAT, "weights": name, "concepts": list(concepts)}
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
    for file in folder.iterdir():
        if WEIGHTS.fullmatch(file.name) and file.name != name:
            file.unlink()


class TrainedModel:
    """The `Scorer` in a model's folder. Its weights load when the first picture comes."""

    batch = 16

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.name = str(Path(folder).resolve())
        self.identity, self.concepts = _read_manifest(Path(folder))
        self.lexicon = tuple(map(Concept, self.concepts))

    @property
    def side(self) -> int:
        from cotag.detectors.classic.features import SIDE

        return SIDE

    @cached_property
    def weights(self) -> "ModelWeights":
        from cotag.training.weights import ModelWeights

        path = Path(self.name, self.identity)
        if not path.is_file() or _weights_name(path) != path.name:
            raise CotagError(f"{path} is missing or damaged; copy or train the model again")
        weights = load_tree(path, ModelWeights, "a trained model")
        if len(weights.calibration.slope) != len(self.concepts):
            raise CotagError(f"{path.with_name(MANIFEST)} does not list the model's concepts")
        return weights

    def score(self, pictures: Sequence[Picture]) -> ConceptLogits:
        from cotag.detectors.classic.features import describe

        raw = self.weights.logits(describe(pictures, self.weights.vocabulary))
        return ConceptLogits(raw, self.weights.refinement(raw))


def _weights_name(path: Path) -> str:
    with path.open("rb") as file:
        return f"cotag-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.safetensors"


def _read_manifest(folder: Path) -> tuple[str, tuple[str, ...]]:
    if not is_trained_model(folder):
        raise CotagError(f"{folder} is not a model's folder; `cotag train` writes one")
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise CotagError(f"{path} is damaged: {error}") from error
    match manifest:
        case {"format": version} if version != FORMAT:
            raise CotagError(
                f"{folder} is in format {version} and this cotag reads {FORMAT}; "
                "use the cotag that wrote it, or train it again"
            )
        case {"format": _, "weights": str(name), "concepts": list(concepts)} if WEIGHTS.fullmatch(
            name
        ):
            return name, tuple(map(str, concepts))
    raise CotagError(f"{path} is damaged: it must give a format, weights and concepts")
