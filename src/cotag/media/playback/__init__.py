"""Video for a browser: the file itself where that plays, else a stream converted on the fly."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
