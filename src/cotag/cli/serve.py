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
    help="Where to listen.",
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="Also answer to this host name.")
@click.option(
    "--allow-folder",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Let the app browse and index only this folder. "
    "By default it may any on loopback, and none elsewhere.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def command(
    library: Path | None,
    port: int,
    host: str,
    allow_host: tuple[str, ...],
    allow_folder: tuple[Path, ...],
    no_browser: bool,
) -> None:
    """Index, search, watch, correct and export in a web browser.

    Every request needs the token in the link printed: $COTAG_TOKEN, else the library's own.
    """
    from cotag.library.library import Library
    from cotag.web.server import WebServer

    with Library(library) as opened:
        server = WebServer(opened, host, port, allow_host, allow_folder)
        print(server.url, flush=True)
        say(f"Serving {opened.folder}. Open the link above; Ctrl-C stops.")
        if not no_browser:
            server.open_browser()
        server.start()
