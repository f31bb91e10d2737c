"""A real server on loopback, and real browsers: for tests and for the benchmark."""

import shutil
import threading
from contextlib import contextmanager

import httpx
from playwright.sync_api import sync_playwright

from cotag.web.server import WebServer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(library, names=(), port=0):
    """Yield the link to a server that runs in a thread."""
    server = WebServer(library, "127.0.0.1", port, names)
    thread = threading.Thread(target=server.start)
    thread.start()
    try:
        yield server.url
    finally:
        server.should_exit = True
        thread.join()


def api_client(link):
    """A client of the API behind a link, as a script would be."""
    url = httpx.URL(link)
    return httpx.Client(
        base_url=url.join("/api/"),
        headers={"Authorization": f"Bearer {url.params['token']}"},
        trust_env=False,
        timeout=120,
    )


@contextmanager
def chromium():
    """The system's Chromium, kept from reaching anything but loopback."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def signed_in(browser, link, **options):
    """A browser context that has followed the link, and so holds the cookie."""
    with browser.new_context(base_url=link.partition("?")[0], **options) as context:
        context.request.get(link)
        yield context
