"""Tag and search video and photo archives, with scores refined by context."""

import os

import lazy_loader

# ONNX Runtime and the hub's client send usage data unless these are set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
