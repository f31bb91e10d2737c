"""The examples in docstrings run."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import cotag

SOURCE = Path(cotag.__file__).parents[1]
MODULES = sorted(
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCE.glob("cotag/**/*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("name", MODULES)
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(import_module(name)).failed == 0
