"""Detectors that take any text as a concept: SigLIP 2 on ONNX Runtime, others on PyTorch."""

import os

import lazy_loader

# Both libraries send usage data unless these are set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
