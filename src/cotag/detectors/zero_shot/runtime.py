"""Runs the built towers on ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from cotag.arrays import Floats, Picture
from cotag.detectors.regions import GRID, Regions
from cotag.detectors.zero_shot.tokenizer import tokenize

PICTURE_GRAPH = "picture.onnx"
REGION_GRAPH = "regions.onnx"
TEXT_GRAPH = "text.onnx"
TOKEN_TABLE = "tokens.npy"
TOKENIZER = "tokenizer.sqlite"
_GRAPHS = (PICTURE_GRAPH, REGION_GRAPH, TEXT_GRAPH)
FILES = (*_GRAPHS, *(name.replace(".onnx", ".weights") for name in _GRAPHS), TOKEN_TABLE, TOKENIZER)

SIDE = 224
PATCH = 16
MAX_TEXT_THREADS = 16


class PictureTower:
    """Runs one picture at a time on the calling thread, so a batch cannot change a result."""

    def __init__(self, graph: Path) -> None:
        self._session = _open_session(graph, threads=1)

    def __call__(self, pictures: Sequence[Picture]) -> tuple[Floats, Floats]:
        """Pictures × width vectors, and pictures × patches × width tokens."""
        outputs = [self.values(picture, ["y", "tokens"]) for picture in pictures]
        vectors, tokens = map(np.concatenate, zip(*outputs, strict=True))
        return vectors, tokens

    def values(self, picture: Picture, outputs: Sequence[str]) -> list[Floats]:
        """The named outputs of the graph."""
        from PIL import Image

        square = np.asarray(
            Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        )
        grid = square.reshape(SIDE // PATCH, PATCH, SIDE // PATCH, PATCH * 3).swapaxes(1, 2)
        return list(self._session.run(outputs, {"x": grid.reshape(1, -1, PATCH * PATCH * 3)}))


class RegionHead:
    """Finds and embeds the regions of pictures, given their patches' tokens."""

    def __init__(self, graph: Path) -> None:
        self._session = _open_session(graph, threads=1)

    def __call__(self, tokens: Floats) -> Regions:
        outputs = [self._session.run(["y", "patches"], {"x": each[None]}) for each in tokens]
        vectors, patches = map(np.stack, zip(*outputs, strict=True))
        vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        return Regions(vectors, patches.reshape(-1, GRID, GRID))


class TextTower:
    """Runs texts on all cores. Its weights and token table are mapped, not read."""

    def __init__(self, folder: Path) -> None:
        threads = min(os.cpu_count() or 1, MAX_TEXT_THREADS)
        self._session = _open_session(folder / TEXT_GRAPH, threads, repack=False)
        self._table = np.load(folder / TOKEN_TABLE, mmap_mode="r")
        self._tokenizer = folder / TOKENIZER

    def __call__(self, texts: Sequence[str]) -> Floats:
        ids = tokenize(self._tokenizer, texts, length=self._session.get_inputs()[0].shape[1])
        vectors: Floats = self._session.run(None, {"x": self._table[ids].astype(np.float32)})[0]
        return vectors[:, 0]


def _open_session(graph: Path, threads: int, repack: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", "0" if repack else "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
