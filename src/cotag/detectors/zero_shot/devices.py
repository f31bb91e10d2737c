"""Whether a model runs on the processor or on a GPU."""

import shutil
from functools import cache
from importlib.util import find_spec

from cotag.errors import CotagError

DEVICES = ("auto", "cpu", "cuda")
GPU_BATCH = 64


def check_device(device: str) -> None:
    """Refuse a device that is unknown, or that this machine lacks."""
    if device not in DEVICES:
        raise CotagError(f'"{device}" is not a device; choose from {", ".join(DEVICES)}')
    if device == "cuda":
        require_torch("the device cuda")
        if not _cuda_works():
            raise CotagError("PyTorch finds no CUDA GPU; check the driver, or use the device cpu")


def on_gpu(device: str) -> bool:
    """Whether `device` means the GPU here."""
    if device == "auto":
        # Importing PyTorch takes seconds, so look for NVIDIA's driver first.
        return bool(shutil.which("nvidia-smi")) and _has_torch() and _cuda_works()
    return device == "cuda"


def require_torch(purpose: str) -> None:
    if not _has_torch():
        raise CotagError(f"{purpose} needs PyTorch and transformers: install cotag's torch extra")


def _has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


@cache
def _cuda_works() -> bool:
    import torch

    return bool(torch.cuda.is_available())
