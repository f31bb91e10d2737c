"""`cotag serve` as a process."""

import signal
import subprocess
import sys

import httpx


def test_serve_prints_a_loopback_link_and_stops_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "cotag", "serve", "--port", "0", "--library", tmp_path / "new"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                assert client.get("/api/info").json()["items"] == 0
                for path in ("search?q=cat", "concepts", "graph", "review", "lists", "activity"):
                    assert client.get(f"/api/{path}").status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
        _, messages = server.communicate()
    assert server.returncode == 0
    assert "Traceback" not in messages
