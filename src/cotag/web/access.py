"""Who may use a server: the host names it answers to, and its token."""

import ipaddress
import os
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass

from cotag.errors import CotagError

MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True)
class Access:
    """The default answers this machine alone, and asks for no token."""

    names: frozenset[str] = frozenset()
    token: str | None = None

    @classmethod
    def on(cls, address: str, names: Iterable[str] = ()) -> "Access":
        """The rules for a server that listens on an IP address and is reached under `names`.

        A name on loopback means a proxy in front, so that too needs the token.
        """
        lowered = frozenset(name.lower() for name in names)
        token = os.environ.get("COTAG_TOKEN")
        if token and len(token) < MIN_TOKEN_LENGTH:
            raise CotagError(f"COTAG_TOKEN must have at least {MIN_TOKEN_LENGTH} characters")
        if not ipaddress.ip_address(address).is_loopback:
            lowered |= {socket.gethostname().lower()}
        return cls(lowered, token or (secrets.token_urlsafe(24) if lowered else None))

    def answers_to(self, host: str) -> bool:
        """Refusing foreign names keeps out a web site that points its own name at this machine."""
        try:
            return ipaddress.ip_address(host).is_loopback or self.token is not None
        except ValueError:
            return host == "localhost" or host in self.names

    def admits(self, offered: str) -> bool:
        if self.token is None:
            return True
        return secrets.compare_digest(offered.encode(), self.token.encode())
