"""Writing results so that no input is lost and no half of a file or a folder is left."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cotag.errors import CotagError

SIGNATURE_BYTES = 4096
# Folders that Apple's programs, Lightroom, Capture One and others keep for themselves.
BUNDLE_SUFFIXES = (
    ".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary", ".migratedaplibrary",
    ".fcpbundle", ".imovielibrary", ".theater", ".rcproject", ".tvlibrary", ".lrlibrary", ".lrdata",
    ".lrcat-data", ".cocatalog", ".dra", "iphoto library", "photo booth library",
)  # fmt: skip


@dataclass(frozen=True)
class FileKind:
    """What an output is. It replaces only an empty file, or one that starts as its kind does."""

    name: str
    """For messages, as in "a Parquet table"."""
    signature: bytes
    """A regular expression that the start of such a file matches."""
    suffixes: tuple[str, ...] = ()
    """How its name may end, if it has a suffix at all. Default: in any way."""


def drawing_kind(path: Path) -> FileKind:
    """That of a chart. It bears Matplotlib's mark, as a photo or a document does not."""
    suffixes = ".png", ".svg", ".pdf"
    if path.suffix.lower() not in suffixes:
        raise CotagError(f"{path}: a chart or a graph is drawn as {', '.join(suffixes)}")
    return FileKind("a drawn graph or chart", rb"(?s)%PDF-1.4\n%\xac\xdc|.*Matplotlib")


def is_bundle(name: str) -> bool:
    """Whether a folder of this name is another program's library."""
    return name.lower().endswith(BUNDLE_SUFFIXES)


def enclosing_bundle(path: Path) -> Path | None:
    """Another program's library that a path lies in, or is. Nothing is ever written there."""
    real = path.resolve()
    return next((folder for folder in (real, *real.parents) if is_bundle(folder.name)), None)


def check_outside_bundles(path: Path) -> None:
    """Refuse a place within another program's library."""
    if bundle := enclosing_bundle(path):
        raise CotagError(f"{path}: {bundle.name} is another program's library; write elsewhere")


def check_target(target: Path, inputs: Iterable[object] = (), kind: FileKind | None = None) -> None:
    """Refuse a target that cannot be written, is an input, or is a file of another kind.

    Inputs that are not paths pass.
    """
    check_outside_bundles(target)
    if target.is_dir():
        raise CotagError(f"{target} is a folder; name a file to write")
    if not target.parent.is_dir():
        raise CotagError(f"{target}: the folder {target.parent} does not exist")
    paths = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    if target.exists() and any(path.exists() and target.samefile(path) for path in paths):
        raise CotagError(f"{target} is also an input; name another file to write")
    if kind is None:
        return
    if kind.suffixes and target.suffix.lower() not in ("", *kind.suffixes):
        raise CotagError(f"{target}: the name of {kind.name} ends in {' or '.join(kind.suffixes)}")
    if target.is_file() and _descriptor(target) is None:
        with target.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
        if start and not re.match(kind.signature, start):
            raise CotagError(
                f"{target} exists and is not {kind.name}; name another file, or delete it first"
            )


def check_targets(
    targets: Sequence[tuple[Path | None, FileKind]], inputs: Sequence[object]
) -> None:
    """Check a command's outputs before its long work; no two may name the same file."""
    seen = set()
    for target, kind in targets:
        if target is not None:
            check_target(target, inputs, kind)
            if target.resolve() in seen:
                raise CotagError(f"{target} is named for two outputs; name another file for one")
            seen.add(target.resolve())


@contextmanager
def replacing(
    target: Path, inputs: Iterable[object] = (), kind: FileKind | None = None
) -> Iterator[Path]:
    """Yield a scratch path with the target's suffix; it becomes the target if the block ends.

    A pipe, a device or an open descriptor, such as `/dev/stdout`, is appended to and never
    replaced. Whatever a user named needs a `kind`; only cotag's own files go without.
    """
    check_target(target, inputs, kind)
    if is_stream(target):
        descriptor = _descriptor(target)
        with TemporaryDirectory(prefix="cotag-") as folder:
            yield (scratch := Path(folder, f"output{target.suffix}"))
            place = target if descriptor is None else os.dup(descriptor)
            with scratch.open("rb") as written, open(place, "ab") as stream:  # noqa: PTH123
                shutil.copyfileobj(written, stream)
        return
    real = target.resolve()
    scratch = real.with_name(f".cotag-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
        with suppress(OSError):
            shutil.copymode(target, scratch)
        scratch.replace(real)
    except OSError as error:
        if error.filename not in (None, str(scratch)):
            raise
        raise CotagError(f"{target} could not be written: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def is_stream(target: Path) -> bool:
    """Whether a name stands for a pipe, a device or an open descriptor, and not for a file."""
    return _descriptor(target) is not None or (target.exists() and not target.is_file())


def _descriptor(target: Path) -> int | None:
    """The open descriptor that a name stands for, as `/dev/stdout` and `/dev/fd/3` do."""
    if target.name.isdecimal() and target.parent.resolve() == Path("/dev/fd").resolve():
        return int(target.name)
    for standard in (1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(standard)):
                return standard
    return None


def check_new_folder(folder: Path) -> None:
    """Refuse a place that holds anything, or where no folder can be made."""
    check_outside_bundles(folder)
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
