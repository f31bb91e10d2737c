"""Writing a result so that no input is lost and no half file is left."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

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
