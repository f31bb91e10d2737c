"""`cotag relink`."""

from pathlib import Path
from typing import Annotated

import typer

from cotag.cli import console


def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="Where the folder was.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Where it is now.")],
    library: console.LibraryOption = None,
) -> None:
    """Repoint a folder that has moved, without reading its files."""
    from cotag.library.library import Library

    with Library(library, create=False) as opened:
        print(f"{opened.relink(old, new):,} relinked")
