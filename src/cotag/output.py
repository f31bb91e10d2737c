"""Writing results so that no input is lost and no half of a file or a folder is left."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cotag.errors import CotagError


def check_target(target: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a target that cannot be written or is an input. Inputs that are not paths pass."""
    if target.is_dir():
        raise CotagError(f"{target} is a folder; name a file to write")
    if not target.parent.is_dir():
        raise CotagError(f"{target}: the folder {target.parent} does not exist")
    paths = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    if target.exists() and any(path.exists() and target.samefile(path) for path in paths):
        raise CotagError(f"{target} is also an input; name another file to write")


@contextmanager
def replacing(target: Path, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch path with the target's suffix; it becomes the target if the block ends."""
    check_target(target, inputs)
    if target.exists() and not target.is_file():
        # A pipe or a device, such as /dev/stdout, must be written to and never replaced.
        yield target
        return
    scratch = target.resolve().with_name(f".cotag-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
        scratch.replace(target.resolve())
    except OSError as error:
        if error.filename not in (None, str(scratch)):
            raise
        raise CotagError(f"{target} could not be written: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def check_targets(targets: Sequence[Path | None], inputs: Sequence[object]) -> None:
    """Refuse outputs that cannot be written, or would replace an input or one another."""
    seen = set()
    for target in filter(None, targets):
        check_target(target, inputs)
        if target.resolve() in seen:
            raise CotagError(f"{target} is named for two outputs; name another file for one")
        seen.add(target.resolve())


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
