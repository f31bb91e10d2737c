"""The examples in docstrings run."""

import doctest
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import cotag
from cotag.detectors.zero_shot.photos import bundled_photos

SOURCE = Path(cotag.__file__).parents[1]
MODULES = sorted(
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCE.glob("cotag/**/*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("name", MODULES)
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with cotag.Library("my-library") as library:
        if name == cotag.Library.__module__:
            Path("archive").mkdir()
            for photo in bundled_photos():
                shutil.copy(photo, "archive")
        assert doctest.testmod(import_module(name), extraglobs={"library": library}).failed == 0
