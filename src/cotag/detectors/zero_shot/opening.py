"""Finds the runtime for a model's name or folder."""

import os
import re
from pathlib import Path

from cotag.detectors.zero_shot import siglip
from cotag.detectors.zero_shot.detector import ZeroShotDetector
from cotag.detectors.zero_shot.devices import check_device, on_gpu, require_torch
from cotag.detectors.zero_shot.fingerprint import fingerprint
from cotag.errors import CotagError

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def open_zero_shot(
    model: str | os.PathLike[str] | None = None, device: str = "auto"
) -> ZeroShotDetector:
    """Open the default model, or a CLIP or SigLIP model from the hub or a folder.

    The default model needs no PyTorch, whether it comes from the hub or from a folder.
    `device` is `cpu`, `cuda`, or `auto` for a GPU if there is one.
    """
    check_device(device)
    name = siglip.NAME if model is None else os.fspath(model)
    if name == siglip.NAME:
        return siglip.open_siglip(None, device)
    if Path(name).is_dir():
        folder = Path(name).resolve()
        name = str(folder)
        if fingerprint(folder) == siglip.IDENTITY:
            return siglip.open_siglip(folder, device)
        if not (folder / "config.json").is_file():
            raise CotagError(f"{folder} is not a model's folder: it has no config.json")
    elif not isinstance(model, str) or not _HUB_NAME.fullmatch(name):
        raise CotagError(f"{name} is neither a model's folder nor a hub name like {siglip.NAME}")
    require_torch(f"the model {name}")

    from cotag.detectors.zero_shot.torch_model import open_torch

    return open_torch(name, gpu=on_gpu(device))
