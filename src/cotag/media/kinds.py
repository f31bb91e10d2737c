"""Which files are taken for photos, videos and sound, and how they are opened."""

import os
import stat
from pathlib import Path
from typing import BinaryIO, Literal

from cotag.errors import CotagError

RAW_SUFFIXES = frozenset({
    ".3fr", ".arq", ".arw", ".bay", ".cap", ".cr2", ".cr3", ".crw", ".cs1", ".dcr", ".dcs", ".dng",
    ".drf", ".erf", ".fff", ".gpr", ".iiq", ".k25", ".kc2", ".kdc", ".mdc", ".mef", ".mos", ".mrw",
    ".nef", ".nrw", ".orf", ".ori", ".pef", ".ptx", ".pxn", ".raf", ".raw", ".rdc", ".rw2", ".rwl",
    ".sr2", ".srf", ".srw", ".sti", ".x3f",
})  # fmt: skip
PHOTO_SUFFIXES = RAW_SUFFIXES | frozenset({
    ".apng", ".avif", ".avifs", ".bmp", ".gif", ".heic", ".heif", ".hif", ".j2c", ".j2k", ".jfif",
    ".jp2", ".jpe", ".jpeg", ".jpf", ".jpg", ".jpx", ".jxl", ".mpo", ".png", ".psb", ".psd", ".tif",
    ".tiff", ".webp",
})  # fmt: skip
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dif", ".divx", ".dv", ".f4v", ".flv", ".gxf",
    ".h264", ".h265", ".hevc", ".ivf", ".m1v", ".m2t", ".m2ts", ".m2v", ".m4v", ".mj2", ".mjpeg",
    ".mkv", ".mod", ".mov", ".mp4", ".mpe", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogg", ".ogm",
    ".ogv", ".qt", ".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m",
})  # fmt: skip
SOUND_SUFFIXES = frozenset({
    ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".bwf", ".caf", ".dts",
    ".eac3", ".flac", ".m4a", ".m4b", ".mka", ".mp2", ".mp3", ".mpa", ".oga", ".opus", ".ra",
    ".rf64", ".w64", ".wav", ".weba", ".wma", ".wv",
})  # fmt: skip

Kind = Literal["photo", "video", "sound"]


def kind_of(path: Path) -> Kind | None:
    """What a file is, to judge by its suffix."""
    suffix = path.suffix.lower()
    if suffix in PHOTO_SUFFIXES:
        return "photo"
    if suffix in SOUND_SUFFIXES:
        return "sound"
    return "video" if suffix in VIDEO_SUFFIXES else None


def open_file(path: Path) -> BinaryIO:
    """Open a regular file under no name, so that a decoder goes by its content alone."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise CotagError(f"{path}: not a regular file")
        if not status.st_size:
            raise CotagError(f"{path}: the file is empty")
        return os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")
    except OSError as error:
        raise CotagError(f"{path}: {error.strerror}") from error
