"""Who is refused. Rules for other addresses are checked without listening on any."""

import mimetypes
import socket
import stat
from urllib.parse import urlsplit

import pytest
from fastapi.testclient import TestClient

from cotag import CotagError
from cotag.library.search.query import MAX_QUERY
from cotag.web.access import Access
from cotag.web.app import create_app
from cotag.web.inputs import MAX_BODY_BYTES
from cotag.web.server import WebServer, link
from tests.web.serving import api_client, serving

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


@pytest.mark.parametrize("path", ["/", "/static/logo.svg", "/api/info", "/api/missing"])
def test_every_answer_forbids_foreign_and_inline_content(client, path):
    headers = client.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert not any(word in policy for word in ("unsafe", "*", "http", "data:"))
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_the_api_viewer_too_loads_nothing_foreign_or_inline(client):
    policy = client.get("/docs").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert not any(word in policy for word in ("unsafe", "*", "http"))


def test_content_types_do_not_come_from_the_system(client, library, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg", ".html", ".mp4"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    expected = {
        "/": "text/html",
        "/static/js/main.js": "text/javascript",
        "/static/swagger/swagger-ui-bundle.js": "text/javascript",
        "/static/css/base.css": "text/css",
        "/static/icons.svg": "image/svg+xml",
        f"/api/files/{library.item('clip.mp4#1').file.number}/video": "video/mp4",
    }
    sent = {path: client.get(path).headers["Content-Type"].split(";")[0] for path in expected}
    assert sent == expected


def test_the_token_is_kept_for_its_owner_alone(tmp_path):
    token, path = Access.on("127.0.0.1", tmp_path).token, tmp_path / "token"
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (token, 0o600)
    assert Access.on("127.0.0.1", tmp_path).token == token
    path.chmod(0o644)
    assert Access.on("127.0.0.1", tmp_path).token == path.read_text() != token
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_where_no_token_can_be_kept_each_run_has_its_own(tmp_path):
    first, second = (Access.on("127.0.0.1", tmp_path / "missing").token for _ in range(2))
    assert first != second


def test_the_browsers_ticket_works_once_and_on_any_page(library):
    access = Access.on("127.0.0.1", library.folder)
    app, address = create_app(library, access), f"/lists?name=a+b&token={access.new_ticket()}"
    first, second = (TestClient(app, base_url="http://localhost") for _ in range(2))
    assert first.get(address).url == "http://localhost/lists?name=a+b"
    assert first.get("/api/info").status_code == 200
    assert second.get(address).status_code == 401


@pytest.mark.parametrize(
    ("address", "names"),
    [
        ("127.0.0.1", []),
        ("::1", []),
        ("0.0.0.0", []),
        ("::", []),
        ("192.0.2.7", []),
        ("127.0.0.1", ["Archive.example"]),
    ],
)
def test_every_address_and_name_needs_the_token(library, address, names):
    access = Access.on(address, library.folder, names)
    base = f"http://{names[0] if names else '192.0.2.7:8421' if access.names else 'localhost'}"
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

    entry = client.get(
        f"/?{urlsplit(link(address, 8421, access.token)).query}", follow_redirects=False
    )
    assert entry.headers["Location"] == "/"
    assert {"HttpOnly", "SameSite=lax"} <= set(entry.headers["Set-Cookie"].split("; "))
    assert client.get("/api/info").status_code == 200


def test_a_token_can_be_chosen_but_not_a_weak_one(monkeypatch, tmp_path):
    monkeypatch.setenv("COTAG_TOKEN", "a phrase that is long")
    assert Access.on("127.0.0.1", tmp_path).token == "a phrase that is long"
    monkeypatch.setenv("COTAG_TOKEN", "short")
    with pytest.raises(CotagError, match="at least 16"):
        Access.on("192.0.2.7", tmp_path)


def test_links_name_the_machine():
    assert link("::1", 80, "t") == "http://[::1]:80/?token=t"
    assert link("0.0.0.0", 80, "t") == f"http://{socket.gethostname()}:80/?token=t"


def test_oversized_requests_are_refused(library):
    with serving(library) as url, api_client(url) as client:
        headers = {"Content-Type": "application/json"}
        spaces = b" " * (MAX_BODY_BYTES + 1)
        for body in (spaces, iter([spaces])):
            assert client.post("labels", content=body, headers=headers).status_code == 413
        answer = client.get("search", params={"q": "a" * (MAX_QUERY + 1)})
        assert answer.json() == {"detail": "q: String should have at most 2000 characters"}


def test_a_port_in_use_gets_a_message(library):
    with (
        serving(library) as url,
        pytest.raises(CotagError, match="choose another --host or --port"),
    ):
        WebServer(library, "127.0.0.1", urlsplit(url).port)
