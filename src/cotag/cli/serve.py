"""`cotag serve`."""

from pathlib import Path

import click

from cotag.cli.console import library_option, say


@click.command("serve")
@library_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8421, metavar="N", help="0 picks a free port."
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Where to listen. Any address but loopback requires a token: "
    "$COTAG_TOKEN, else a new one, which is part of the link printed.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Also answer to this host name. Then the token is required.",
)
def command(library: Path | None, port: int, host: str, allow_host: tuple[str, ...]) -> None:
    """Search, watch, correct and export in a web browser."""
    from cotag.library.library import Library
    from cotag.web.server import Server

    with Library(library) as opened:
        server = Server(opened, host, port, allow_host)
        print(server.url, flush=True)
        say(f"Serving {opened.folder}. Open the link above; Ctrl-C stops.")
        server.start()
