"""Opening a detector of either kind. This module loads no heavy library until one is opened."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from cotag.training.trained_model import TrainedModel, is_trained_model

if TYPE_CHECKING:
    from cotag.detectors.protocol import Detector


def open_detector(model: str | Path | None = None, device: str = "auto") -> Detector:
    """Open a trained model's folder, or else a zero-shot model by its hub name or folder."""
    if model is not None and is_trained_model(model):
        return TrainedModel(model)

    from cotag.detectors.zero_shot import open_zero_shot

    return open_zero_shot(model, device)
