"""`cotag remove`."""

from typing import Annotated

import typer

from cotag.cli import console


def command(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files or folders, present or not.")
    ],
    library: console.LibraryOption = None,
) -> None:
    """Forget files. The files themselves and their labels are kept."""
    from cotag.library.library import Library

    with Library(library, create=False) as opened:
        print(f"{opened.remove(paths):,} removed")
