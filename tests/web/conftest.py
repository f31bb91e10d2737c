import pytest
from fastapi.testclient import TestClient

from cotag.web.access import Access
from cotag.web.app import create_app
from tests.exports.archive import fill, indexed, library, media

__all__ = ["fill", "indexed", "library", "media"]


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    monkeypatch.delenv("COTAG_TOKEN", raising=False)


@pytest.fixture
def client(library):
    return TestClient(create_app(library, Access()), base_url="http://localhost")
