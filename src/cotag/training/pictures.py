"""From a folder of pictures to their features, on every core."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl
from joblib import Parallel, cpu_count, delayed

from cotag.arrays import Floats, Picture
from cotag.detectors.classic.features import SIDE, Features, describe, learn_vocabulary, squares
from cotag.errors import CotagError
from cotag.learning.blocks import row_blocks
from cotag.media.photos import read_photo
from cotag.media.walk import MediaPath, find_media
from cotag.names import as_utf8
from cotag.progress import Progress, silent

CHUNK = 32
PICTURES_PER_PROCESS = 100
"""Fewer do not repay starting a process. Threads will not do: most steps hold the GIL."""
VOCABULARY_PICTURES = 128


@dataclass(frozen=True, eq=False)
class PictureFeatures:
    """The features of some pictures, and a message for each file that could not be read."""

    files: list[MediaPath]
    features: Features
    faults: list[str]


def find_pictures(images: str | os.PathLike[str]) -> tuple[list[MediaPath], list[str]]:
    """The photos under a folder in order of name, and a message for each part left unread."""
    found = find_media([images])
    faults = [f"{path}: {cause}" for path, cause in found.unreadable.items()]
    photos = [file for file in found.files if file.kind == "photo"]
    if not photos:
        raise CotagError(faults[0] if faults else f"{images} holds no picture")
    return photos, faults


def ids_of(files: Sequence[MediaPath]) -> pl.Series:
    """Each picture's path under its folder."""
    return pl.Series("id", [as_utf8(file.name) for file in files], pl.String)


def describe_files(files: Sequence[MediaPath], vocabulary: Floats) -> Iterator[PictureFeatures]:
    """Decode each file once and measure it, a chunk at a time and in order."""
    processes = max(1, min(cpu_count(), len(files) // PICTURES_PER_PROCESS))
    jobs = (delayed(_chunk)(files[rows], vocabulary) for rows in row_blocks(len(files), CHUNK))
    yield from Parallel(processes, return_as="generator", batch_size=1)(jobs)


def describe_all(
    files: Sequence[MediaPath], progress: Progress = silent
) -> tuple[PictureFeatures, Floats]:
    """The features of all files, and the vocabulary, which is learned from the first few."""
    stage = "Measuring pictures"
    progress(stage, 0, len(files))
    faults: list[str] = []
    sample = dict(islice(_readable(files, faults), VOCABULARY_PICTURES))
    if not sample:
        raise CotagError(f"no picture could be read; the first: {faults[0]}")
    vocabulary = learn_vocabulary([squares(picture)[1] for picture in sample.values()])
    first = PictureFeatures([*sample], describe([*sample.values()], vocabulary), [])

    read: list[MediaPath] = []
    features = {
        name: np.empty((len(files), values.shape[1]), values.dtype)
        for name, values in first.features.items()
    }
    for chunk in chain([first], describe_files(files[len(sample) + len(faults) :], vocabulary)):
        for name, values in chunk.features.items():
            features[name][len(read) : len(read) + len(values)] = values
        read += chunk.files
        faults += chunk.faults
        progress(stage, len(read) + len(faults), len(files))
    filled = {name: values[: len(read)] for name, values in features.items()}
    return PictureFeatures(read, filled, faults), vocabulary


def _chunk(files: Sequence[MediaPath], vocabulary: Floats) -> PictureFeatures:
    faults: list[str] = []
    pictures = dict(_readable(files, faults))
    features = describe([*pictures.values()], vocabulary) if pictures else {}
    return PictureFeatures([*pictures], features, faults)


def _readable(files: Sequence[MediaPath], faults: list[str]) -> Iterator[tuple[MediaPath, Picture]]:
    for file in files:
        try:
            yield file, read_photo(file.path, SIDE).picture
        except CotagError as error:
            faults.append(str(error))
