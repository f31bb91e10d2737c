"""`cotag remove`."""

from pathlib import Path

import click

from cotag.cli import console


@click.command("remove")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", help="Files or folders, present or not."
)
@console.library_option
def command(paths: tuple[str, ...], library: Path | None) -> None:
    """Forget files. The files themselves and their labels are kept."""
    with console.open_library(library) as opened:
        print(f"{opened.remove(paths):,} removed")
