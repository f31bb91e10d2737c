import numpy as np
import pytest
from PIL import Image

from cotag.detectors.zero_shot import open_zero_shot
from cotag.detectors.zero_shot.photos import bundled_photos


@pytest.fixture(scope="session")
def photos():
    return {path.stem: np.asarray(Image.open(path)) for path in bundled_photos()}


@pytest.fixture(scope="session")
def default():
    """The real default model, which the first run downloads."""
    return open_zero_shot(device="cpu")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache in place of the user's."""
    monkeypatch.setenv("COTAG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
