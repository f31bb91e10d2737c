"""Writing a folder of files so that no half of one is left."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cotag.errors import CotagError


def check_new_folder(folder: Path) -> None:
    """Refuse a place that holds anything, or where no folder can be made."""
    if not folder.parent.is_dir():
        raise CotagError(f"{folder}: the folder {folder.parent} does not exist")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise CotagError(f"{folder} exists and is not an empty folder; name a new one")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files, if the block ends, move to `folder` by order of name."""
    folder = folder.resolve()
    with TemporaryDirectory(
        prefix=".cotag-", dir=folder if folder.exists() else folder.parent
    ) as private:
        scratch = Path(private, folder.name)
        scratch.mkdir()
        yield scratch
        if folder.exists():
            for file in sorted(scratch.iterdir()):
                file.replace(folder / file.name)
        else:
            scratch.rename(folder)
