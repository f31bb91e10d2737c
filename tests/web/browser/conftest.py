"""The app as people use it, in Chromium. Any console error or foreign request fails a test."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.web.serving import CHROMIUM, chromium, serving, signed_in

expect.set_options(timeout=30_000)
# The browser logs every answer that is no success, also one that the app expects and explains.
REFUSED = "Failed to load resource"


class Service:
    """A server that can be stopped, and started again on its port."""

    def __init__(self, library):
        self._library, self._running, self.link = library, ExitStack(), "//:0"
        self.start()

    def start(self):
        port = urlsplit(self.link).port
        self.link = self._running.enter_context(serving(self._library, port=port))

    def stop(self):
        self._running.close()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def service(library):
    running = Service(library)
    yield running
    running.stop()


@pytest.fixture
def refusals():
    """Asking for this lets a test meet refused requests."""


@pytest.fixture
def page(browser, service, request):
    faults, home = [], service.link.partition("?")[0]
    with signed_in(browser, service.link) as context:
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        context.on("weberror", lambda failure: faults.append(str(failure.error)))
        context.on("request", lambda sent: home in sent.url or faults.append(sent.url))
        yield context.new_page()
    expected = (REFUSED, "data:") if "refusals" in request.fixturenames else ("data:",)
    assert [fault for fault in faults if not fault.startswith(expected)] == []
