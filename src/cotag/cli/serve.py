"""`cotag serve`."""

from typing import Annotated

import typer

from cotag.cli.console import LibraryOption, say


def command(
    library: LibraryOption = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free port.")
    ] = 8421,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="Where to listen. Any address but loopback requires a token: "
            "$COTAG_TOKEN, else a new one, which is part of the link printed.",
        ),
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Also answer to this host name. Then the token is required."
        ),
    ] = None,
) -> None:
    """Search, watch, correct and export in a web browser."""
    from cotag.library.library import Library
    from cotag.web.server import Server

    with Library(library) as opened:
        server = Server(opened, host, port, allow_host or ())
        print(server.url, flush=True)
        say(f"Serving {opened.folder}. Open the link above; Ctrl-C stops.")
        server.start()
