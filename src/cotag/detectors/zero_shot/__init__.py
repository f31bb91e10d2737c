"""Detectors that take any text as a concept: SigLIP 2 on ONNX Runtime, others on PyTorch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
