"""Opening a detector of either kind. This module loads no heavy library until one is opened."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cotag.detectors.protocol import Detector

MANIFEST = "cotag-model.json"
"""The file that marks a folder as a model written by `cotag train`."""


def is_trained_model(folder: str | Path) -> bool:
    """Whether `cotag train` wrote this folder."""
    return (Path(folder) / MANIFEST).is_file()


def open_detector(model: str | Path | None = None, device: str = "auto") -> Detector:
    """Open a trained model's folder, or else a zero-shot model by its hub name or folder."""
    if model is not None and is_trained_model(model):
        from cotag.api.trained_model import TrainedModel

        return TrainedModel(model)

    from cotag.detectors.zero_shot import open_zero_shot

    return open_zero_shot(model, device)
