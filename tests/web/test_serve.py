"""`cotag serve` as a process."""

import os
import signal
import subprocess
import sys

import httpx

from tests.web.serving import api_client


def test_serve_prints_a_link_opens_a_browser_and_stops_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "cotag", "serve", "--port", "0", "--library", tmp_path / "new"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"BROWSER": "echo %s"}, **pipes) as server:
        try:
            link, opened = (server.stdout.readline().strip() for _ in range(2))
            token = (tmp_path / "new" / "token").read_text()
            assert link.startswith("http://127.0.0.1:")
            assert link.endswith(f"/?token={token}")
            with api_client(link) as client:
                assert client.get("info").json()["items"] == 0
                for path in ("search?q=cat", "concepts", "graph", "review", "lists", "activity"):
                    assert client.get(path).status_code == 200
            assert token not in opened
            with httpx.Client(trust_env=False, follow_redirects=True) as visitor:
                assert visitor.get(client.base_url.join("info")).status_code == 401
                assert visitor.get(opened).status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
        _, messages = server.communicate()
    assert server.returncode == 0
    assert "Traceback" not in messages
