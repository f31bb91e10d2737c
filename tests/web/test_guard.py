"""Who is refused. Rules for other addresses are checked without listening on any."""

import socket
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi.testclient import TestClient

from cotag import CotagError
from cotag.library.search.query import MAX_QUERY
from cotag.web.access import Access
from cotag.web.app import create_app
from cotag.web.inputs import MAX_BODY_BYTES
from cotag.web.server import Server, link
from tests.web.serving import serving

LABEL = {"id": "red0.png", "concept": "red", "value": False}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "127.0.0.1:8421", "[::1]:8421"])
def test_this_machines_names_are_answered(client, host):
    assert client.get("/api/info", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    [
        "other.example",
        "localhost.example",
        "127.0.0.1.example",
        "a@localhost",
        "192.0.2.1",
        "",
        "[",
    ],
)
@pytest.mark.parametrize("path", ["/", "/api/info", "/static/logo.svg"])
def test_a_foreign_host_is_refused(client, host, path):
    assert client.get(path, headers={"Host": host}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_link_to_the_app_but_neither_write_nor_read(client, library, headers):
    assert client.post("/api/labels", json=LABEL, headers=headers).status_code == 403
    assert client.get("/api/thumbnail?id=red0.png", headers=headers).status_code == 403
    assert client.get("/?q=red", headers=headers).status_code == 200
    assert library.info().labels == 0


def test_the_app_itself_can_write(client):
    headers = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/labels", json=LABEL, headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/", "/docs", "/api/info", "/api/missing"])
def test_every_answer_forbids_foreign_and_inline_content(client, path):
    headers = client.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert not any(word in policy for word in ("unsafe", "*", "http", "data:"))
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("address", ["127.0.0.1", "127.8.0.1", "::1"])
def test_loopback_needs_no_token(address):
    assert Access.on(address) == Access()


@pytest.mark.parametrize(
    ("address", "names"),
    [("0.0.0.0", []), ("::", []), ("192.0.2.7", []), ("127.0.0.1", ["Archive.example"])],
)
def test_any_other_address_or_name_needs_the_token(library, address, names):
    access = Access.on(address, names)
    assert access.token != Access.on(address, names).token
    base = "http://archive.example" if names else "http://192.0.2.7:8421"
    client = TestClient(create_app(library, access), base_url=base)
    for path in (
        "/",
        "/?token=wrong",
        "/?token=é",
        "/api/info",
        "/openapi.json",
        "/static/logo.svg",
    ):
        assert client.get(path).status_code == 401
    bearer = {"Authorization": f"Bearer {access.token}"}
    assert client.get("/api/info", headers=bearer).status_code == 200
    assert client.get("/api/info", headers=bearer | {"Host": "other.example"}).status_code == 400

    entry = client.get(f"/?{urlsplit(link(address, 8421, access)).query}", follow_redirects=False)
    assert entry.headers["Location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(entry.headers["Set-Cookie"].split("; "))
    assert client.get("/api/info").status_code == 200


def test_a_token_can_be_chosen_but_not_a_weak_one(monkeypatch):
    monkeypatch.setenv("COTAG_TOKEN", "a phrase that is long")
    assert Access.on("192.0.2.7").token == Access.on("127.0.0.1").token == "a phrase that is long"
    monkeypatch.setenv("COTAG_TOKEN", "short")
    with pytest.raises(CotagError, match="at least 16"):
        Access.on("192.0.2.7")


def test_links_name_the_machine():
    assert link("::1", 80, Access()) == "http://[::1]:80/"
    assert link("0.0.0.0", 80, Access(token="t")) == f"http://{socket.gethostname()}:80/?token=t"


def test_oversized_requests_are_refused(library):
    with serving(library) as url, httpx.Client(base_url=url, trust_env=False) as client:
        headers = {"Content-Type": "application/json"}
        spaces = b" " * (MAX_BODY_BYTES + 1)
        for body in (spaces, iter([spaces])):
            assert client.post("/api/labels", content=body, headers=headers).status_code == 413
        answer = client.get("/api/search", params={"q": "a" * (MAX_QUERY + 1)})
        assert answer.json() == {"detail": "q: String should have at most 2000 characters"}


def test_a_port_in_use_gets_a_message(library):
    with (
        serving(library) as url,
        pytest.raises(CotagError, match="choose another --host or --port"),
    ):
        Server(library, "127.0.0.1", urlsplit(url).port)
