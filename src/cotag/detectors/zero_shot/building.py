"""Turns SigLIP 2's published files into what the runtime loads."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from cotag.detectors.zero_shot import runtime
from cotag.detectors.zero_shot.graph import Graph
from cotag.detectors.zero_shot.network import picture_tower, region_head, text_tower
from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.detectors.zero_shot.quantise import Channels, Int8Dense, Recorder
from cotag.detectors.zero_shot.tokenizer import store_tokenizer
from cotag.detectors.zero_shot.weights import Weights

PATCHES = (1, (runtime.SIDE // runtime.PATCH) ** 2, runtime.PATCH**2 * 3)


def build(source: Path, target: Path) -> None:
    """Write both towers, the region head, the token table and the tokenizer into `target`."""
    weights = Weights(source / "model.safetensors")
    store_tokenizer(source / "tokenizer.json", target / runtime.TOKENIZER)
    _store_token_table(weights, target / runtime.TOKEN_TABLE)

    # Texts stay in float32: an error in a concept's direction would touch all its scores alike.
    tokens = weights["text_model.embeddings.position_embedding.weight"].shape
    graph = Graph(target / runtime.TEXT_GRAPH, np.float32, ("texts", *tokens))
    graph.save({"y": text_tower(graph, weights)})

    with tempfile.TemporaryDirectory(dir=target) as scratch:
        dense = Int8Dense(_measure_inputs(weights, Path(scratch) / "float.onnx"))
    graph = Graph(target / runtime.PICTURE_GRAPH, np.uint8, PATCHES)
    graph.save(picture_tower(graph, weights, dense))

    # A graph of its own, since the tokens may also come from a GPU.
    graph = Graph(target / runtime.REGION_GRAPH, np.float32, (*PATCHES[:2], tokens[1]))
    graph.save(region_head(graph, weights))


def _store_token_table(weights: Weights, target: Path) -> None:
    blocks = weights.blocks("text_model.embeddings.token_embedding.weight")
    np.save(target, np.concatenate([block.astype(np.float16) for block in blocks]))


def _measure_inputs(weights: Weights, scratch: Path) -> dict[str, Channels]:
    """The inputs of each linear layer of the float32 picture tower, on the bundled photos."""
    graph, recorder = Graph(scratch, np.uint8, PATCHES), Recorder()
    picture_tower(graph, weights, recorder)
    graph.save(recorder.inputs)
    tower, layers = runtime.PictureTower(scratch), list(recorder.inputs)
    seen = [
        [Channels.of(rows[0]) for rows in tower.values(np.asarray(Image.open(photo)), layers)]
        for photo in bundled_photos()
    ]
    return dict(zip(layers, map(Channels.pooled, zip(*seen, strict=True)), strict=True))
