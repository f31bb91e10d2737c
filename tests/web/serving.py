"""A real server on loopback, and a real browser: for tests and for the benchmark."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from cotag.web.server import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(library, names=()):
    """Yield the link to a server that runs in a thread."""
    server = Server(library, "127.0.0.1", 0, names)
    thread = threading.Thread(target=server.start)
    thread.start()
    try:
        yield server.url
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def chromium():
    """The system's Chromium, kept from reaching anything but loopback."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()
