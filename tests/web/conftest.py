import pytest
from fastapi.testclient import TestClient

from cotag.web.access import Access
from cotag.web.app import create_app
from tests.exports.archive import fill, indexed, library, media

__all__ = ["fill", "indexed", "library", "media"]
TOKEN = "a token for the tests"


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    monkeypatch.delenv("COTAG_TOKEN", raising=False)


@pytest.fixture
def client(library):
    app, bearer = create_app(library, Access(TOKEN)), {"Authorization": f"Bearer {TOKEN}"}
    with TestClient(app, base_url="http://localhost", headers=bearer) as running:
        yield running
