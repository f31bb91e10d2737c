"""Who may use a server: the host names it answers to, its token, and the folders it may show."""

import ipaddress
import os
import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cotag.errors import CotagError
from cotag.media.walk import canonical

MIN_TOKEN_LENGTH = 16
TOKEN_FILE = "token"


@dataclass(frozen=True)
class Access:
    """Every request needs the token. Without `names`, only this machine is answered."""

    token: str
    names: frozenset[str] = frozenset()
    folders: tuple[Path, ...] = ()
    """The only folders that may be browsed and indexed, if there are any or there are `names`."""
    _tickets: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def on(
        cls, address: str, library: Path, names: Iterable[str] = (), folders: Iterable[Path] = ()
    ) -> "Access":
        """The rules for a server that listens on an IP address and is reached under `names`.

        A name on loopback means a proxy in front, so that too counts as open to other machines.
        """
        lowered = frozenset(name.lower() for name in names)
        token = os.environ.get("COTAG_TOKEN") or kept_token(library / TOKEN_FILE)
        if len(token) < MIN_TOKEN_LENGTH:
            raise CotagError(f"COTAG_TOKEN must have at least {MIN_TOKEN_LENGTH} characters")
        if not ipaddress.ip_address(address).is_loopback:
            lowered |= {socket.gethostname().lower()}
        return cls(token, lowered, tuple(map(canonical, folders)))

    def reaches(self, path: Path) -> bool:
        """Whether a path, with its links followed, may be browsed and indexed."""
        if not (self.names or self.folders):
            return True
        return any(map(Path(os.path.realpath(path)).is_relative_to, self.folders))

    def answers_to(self, host: str) -> bool:
        """Refusing foreign names keeps out a web site that points its own name at this machine."""
        try:
            return ipaddress.ip_address(host).is_loopback or bool(self.names)
        except ValueError:
            return host == "localhost" or host in self.names

    def admits(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self.token.encode())

    def new_ticket(self) -> str:
        """A token that works once, for a browser's command line, which other users can read."""
        ticket = _new_token()
        self._tickets.add(ticket)
        return ticket

    def redeems(self, offered: str) -> bool:
        """Whether a link's token is right. A ticket is used up by asking."""
        valid = offered in self._tickets or self.admits(offered)
        self._tickets.discard(offered)
        return valid


def kept_token(path: Path) -> str:
    """The token in a file that only this user can read, which is made if there is none.

    One that others could read is replaced. Where none can be kept, the token lasts for one run.
    """
    with suppress(OSError, UnicodeError):
        if _is_private(path) and len(kept := path.read_text("ascii").strip()) >= MIN_TOKEN_LENGTH:
            return kept
        if _is_own(path):
            path.unlink()
    token = _new_token()
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
        # A disk formatted with FAT takes no permissions.
        if _is_private(path):
            path.write_text(token, "ascii")
    return token


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _is_own(path: Path) -> bool:
    return os.name == "nt" or path.lstat().st_uid == os.getuid()


def _is_private(path: Path) -> bool:
    """On Windows a file has the permissions of its folder, and its mode says nothing."""
    mode = path.lstat().st_mode
    return os.name == "nt" or (_is_own(path) and not mode & 0o077)
