"""Running the app on a port."""

import asyncio
import ipaddress
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from cotag.errors import CotagError
from cotag.library.library import Library
from cotag.web.access import Access
from cotag.web.app import create_app

SHUTDOWN_SECONDS = 1
KEEP_ALIVE_SECONDS = 75
DESKTOP_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")


class WebServer(uvicorn.Server):
    """Listens from the moment it is made, so `url` is known, also for port 0, before `start`."""

    def __init__(
        self,
        library: Library,
        host: str,
        port: int,
        names: Iterable[str] = (),
        folders: Iterable[Path] = (),
    ) -> None:
        try:
            family, kind, protocol, _, wanted = socket.getaddrinfo(
                host, port, proto=socket.IPPROTO_TCP
            )[0]
            self.access = Access.on(str(wanted[0]), library.folder, names, folders)
            bound = socket.create_server(wanted, family=family)
        except (OSError, UnicodeError) as error:
            advice = "choose another --host or --port"
            raise CotagError(f"cannot listen on {host}, port {port}: {error}; {advice}") from error
        # Only on a socket that states its protocol does asyncio send small replies at once.
        self._socket = socket.socket(family, kind, protocol, bound.detach())
        self._library = library
        self._address, self._port, *_ = self._socket.getsockname()
        self.url = link(self._address, self._port, self.access.token)
        super().__init__(
            uvicorn.Config(
                create_app(library, self.access),
                log_level="warning",
                ws="none",
                server_header=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
            )
        )

    def open_browser(self) -> None:
        """Show the app, if there is a desktop: without one, a text browser would take over."""
        if sys.platform in ("darwin", "win32") or any(map(os.environ.get, DESKTOP_VARIABLES)):
            url = link(self._address, self._port, self.access.new_ticket())
            # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    def start(self) -> None:
        """Serve until Ctrl-C, or until `should_exit` is set."""
        warming = threading.Thread(target=self._warm_up)
        warming.start()
        with self._socket, suppress(KeyboardInterrupt):
            self.run([self._socket])
        warming.join()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Hang up on what is left, such as a paused video, which would never end by itself."""
        for connection in self.server_state.connections:
            asyncio.get_running_loop().call_later(SHUTDOWN_SECONDS, connection.transport.abort)
        await super().shutdown(sockets)

    def _warm_up(self) -> None:
        """Load the scores and the text encoder while the user is still opening the page."""
        with suppress(CotagError):
            if self._library.search(all=True, top=1):
                self._library.search("the first words to be searched for")
                self._library.concepts()


def link(address: str, port: int, token: str) -> str:
    """The address to open in a browser."""
    host = f"[{address}]" if ":" in address else address
    if ipaddress.ip_address(address).is_unspecified:
        host = socket.gethostname()
    return f"http://{host}:{port}/?{urlencode({'token': token})}"
