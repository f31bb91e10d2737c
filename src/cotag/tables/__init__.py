"""Score and label tables, runs, qrels and edge lists: their types, reading, writing and joining."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
