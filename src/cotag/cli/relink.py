"""`cotag relink`."""

from pathlib import Path

import click

from cotag.cli import console


@click.command("relink")
@click.argument("old", help="Where the folder was.")
@click.argument("new", type=Path, help="Where it is now.")
@console.library_option
def command(old: str, new: Path, library: Path | None) -> None:
    """Repoint a folder that has moved, without reading its files."""
    with console.open_library(library) as opened:
        print(f"{opened.relink(old, new):,} relinked")
