"""Runs the built towers on ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from cotag.arrays import Floats, Picture
from cotag.detectors.zero_shot.tokenizer import tokenize

PICTURE_GRAPH = "picture.onnx"
TEXT_GRAPH = "text.onnx"
TOKEN_TABLE = "tokens.npy"
TOKENIZER = "tokenizer.sqlite"
FILES = (PICTURE_GRAPH, "picture.weights", TEXT_GRAPH, "text.weights", TOKEN_TABLE, TOKENIZER)

SIDE = 224
PATCH = 16
MAX_TEXT_THREADS = 16


class PictureTower:
    """Runs one picture at a time on the calling thread, so a batch cannot change a result."""

    def __init__(self, graph: Path) -> None:
        self._session = _open_session(graph, threads=1)

    def __call__(self, pictures: Sequence[Picture]) -> Floats:
        return np.stack([self.values(picture, ["y"])[0].ravel() for picture in pictures])

    def values(self, picture: Picture, outputs: Sequence[str]) -> list[Floats]:
        """The named outputs of the graph."""
        from PIL import Image

        square = np.asarray(
            Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        )
        grid = square.reshape(SIDE // PATCH, PATCH, SIDE // PATCH, PATCH * 3).swapaxes(1, 2)
        return list(self._session.run(outputs, {"x": grid.reshape(1, -1, PATCH * PATCH * 3)}))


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
