"""The library's messages, as they read in a browser."""

import re
import shlex
from pathlib import Path

from cotag.names import plain

COMMAND = re.compile(r"`(cotag [^`]*)`")
FLAG = re.compile(r"(?<!\S)--?[a-z]")


def for_browser(message: object, library: Path) -> str:
    """Drop advice about flags, which the app has not got, and let commands name the library.

    >>> for_browser("no hits; --all ranks everything; or run `cotag index`", Path("my films"))
    "no hits; or run `cotag index --library 'my films'`"
    """
    fault, *advice = plain(message).split("; ")
    usable = [clause for clause in advice if not FLAG.search(COMMAND.sub("", clause))]
    option = f"--library {shlex.quote(plain(library))}"
    return COMMAND.sub(lambda command: f"`{command[1]} {option}`", "; ".join([fault, *usable]))
