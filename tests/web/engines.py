"""Debian's three browser engines. Each gives a function that opens an address and runs a script.

Playwright drives only its own builds of Firefox and WebKit, so those are spoken to directly.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import httpx
import pytest

from tests.web.serving import CHROMIUM, chromium

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
WEBKIT_DRIVER = shutil.which("xvfb-run") and shutil.which("WebKitWebDriver")
SECONDS = 180
CAPABILITIES = {"timeouts": {"script": 1000 * SECONDS}}
# Browsers play sound only after a click that a script cannot make.
PRESS = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
CLICK = [{"type": "pointer", "id": "mouse", "actions": PRESS}]


@contextmanager
def blink():
    if not CHROMIUM:
        pytest.skip("no chromium on the PATH")
    with chromium() as browser:
        page = browser.new_page()
        yield lambda address, script: page.goto(address) and page.evaluate(script)


@contextmanager
def gecko():
    """Through Marionette, whose messages are JSON after its length."""
    if not FIREFOX:
        pytest.skip("no firefox on the PATH")
    port = _free_port()
    # With no names to look up it reaches nothing but loopback.
    settings = {"marionette.port": port, "network.dns.disabled": True, "network.proxy.type": 0}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items()]
        Path(profile, "user.js").write_text("\n".join(lines))
        command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
        with _listening(command, port) as connection, connection.makefile("rb") as answers:

            def receive():
                digits = takewhile(bytes.isdigit, iter(lambda: answers.read(1), None))
                return json.loads(answers.read(int(b"".join(digits))))

            def send(name, **parameters):
                message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
                connection.sendall(b"%d:%s" % (len(message), message))
                _, _, error, result = receive()
                assert not error, error
                return result

            def run(address, script):
                send("Navigate", url=address)
                send("PerformActions", actions=CLICK)
                return send("ExecuteScript", script=f"return ({script})()", args=[])["value"]

            receive()
            send("NewSession", **CAPABILITIES)
            yield run


@contextmanager
def webkit():
    """Through WebDriver."""
    if not WEBKIT_DRIVER:
        pytest.skip("no WebKitWebDriver and xvfb-run on the PATH")
    port = _free_port()
    command = ["xvfb-run", "-a", WEBKIT_DRIVER, "--host=127.0.0.1", f"--port={port}"]
    with (
        _listening(command, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=SECONDS) as http,
    ):

        def send(path, **body):
            answer = http.post(path, json=body)
            assert answer.is_success, answer.text
            return answer.json()["value"]

        def run(address, script):
            send(f"session/{session}/url", url=address)
            send(f"session/{session}/actions", actions=CLICK)
            return send(f"session/{session}/execute/sync", script=f"return ({script})()", args=[])

        session = send("session", capabilities={"alwaysMatch": CAPABILITIES})["sessionId"]
        yield run


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _listening(command, port):
    """Start a program, and give a connection to its port. It ends with all that it started."""
    with subprocess.Popen(command, start_new_session=True) as program:
        try:
            connection, deadline = None, time.monotonic() + SECONDS
            while not connection:
                assert program.poll() is None, f"{command[0]} has ended"
                assert time.monotonic() < deadline, f"{command[0]} does not listen"
                time.sleep(0.1)
                with suppress(ConnectionRefusedError):
                    connection = socket.create_connection(("127.0.0.1", port), SECONDS)
            with connection:
                yield connection
        finally:
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGTERM)
