"""SigLIP's two towers as ONNX graphs."""

from dataclasses import replace
from typing import Protocol

import numpy as np
from onnx import TensorProto

from cotag.arrays import Floats
from cotag.detectors.regions import REGIONS
from cotag.detectors.zero_shot.graph import Graph
from cotag.detectors.zero_shot.weights import Layer, Weights

HEAD_WIDTH = 64
EPSILON = 1e-6
MASKED = -1e4


class Dense(Protocol):
    """Adds a linear layer to a graph; with `standardise`, each row is standardised first."""

    def __call__(self, graph: Graph, x: str, layer: Layer, *, standardise: bool = False) -> str: ...


def float_dense(graph: Graph, x: str, layer: Layer, *, standardise: bool = False) -> str:
    """A linear layer in float32."""
    if standardise:
        x = standardised(graph, x, layer)
    return graph.add("Add", graph.add("MatMul", x, layer.weight), layer.bias)


def standardised(graph: Graph, x: str, layer: Layer) -> str:
    """The rows that `layer` takes, with mean 0 and variance 1."""
    return layer_norm(graph, x, np.ones(len(layer.weight), np.float32))


def layer_norm(graph: Graph, x: str, *gain_and_shift: Floats) -> str:
    return graph.add("LayerNormalization", x, *gain_and_shift, epsilon=EPSILON)


def picture_tower(graph: Graph, weights: Weights, dense: Dense) -> dict[str, str]:
    """From 1 × patches × (rows × columns × RGB) bytes to a vector `y`, and the patches' tokens."""
    tower = weights.under("vision_model")
    kernel = tower["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0)
    kernel = kernel.reshape(-1, kernel.shape[-1])
    offset = (
        tower["embeddings.patch_embedding.bias"] + tower["embeddings.position_embedding.weight"]
    )
    # The model takes pixels from -1 to 1.
    patches = Layer("patches", kernel / 127.5, offset - kernel.sum(axis=0))
    x = float_dense(graph, graph.add("Cast", "x", to=TensorProto.FLOAT), patches)
    for block in tower.under("encoder.layers").children():
        x = graph.add("Add", x, _attention(graph, x, block, dense))
        x = graph.add("Add", x, _mlp(graph, x, block, "layer_norm2", dense))
    x = layer_norm(graph, x, tower["post_layernorm.weight"], tower["post_layernorm.bias"])
    everywhere = np.zeros((1, len(offset)), np.float32)
    return {"y": _head(graph, x, everywhere, tower.under("head")), "tokens": x}


def region_head(graph: Graph, weights: Weights) -> dict[str, str]:
    """From 1 × patches × width tokens to a vector `y` for each region, and each patch's region.

    The model's own pooling head runs once a region, with its attention masked to that region.
    """
    patches = _clusters(graph, graph.add("Squeeze", "x", np.array([0])))
    inside = graph.add("Equal", patches, np.arange(REGIONS)[:, None])
    masks = graph.add("Where", inside, np.array(0, np.float32), np.array(MASKED, np.float32))
    return {"y": _head(graph, "x", masks, weights.under("vision_model.head")), "patches": patches}


def text_tower(graph: Graph, weights: Weights) -> str:
    """From texts × tokens × width rows of the token table to a vector a text."""
    tower = weights.under("text_model")
    x = graph.add("Add", "x", tower["embeddings.position_embedding.weight"])
    blocks = tower.under("encoder.layers").children()
    for block in blocks:
        x = graph.add("Add", x, _attention(graph, x, block, float_dense))
        if block is blocks[-1]:
            # Only the last token is read from here on.
            x = graph.add("Gather", x, np.array([-1]), axis=1)
        x = graph.add("Add", x, _mlp(graph, x, block, "layer_norm2", float_dense))
    head = _after_norm(tower.linear("head"), tower.under("final_layer_norm"))
    return float_dense(graph, x, head, standardise=True)


def _after_norm(layer: Layer, norm: Weights) -> Layer:
    """The layer with the gain and shift of the layer norm before it folded in."""
    weight, bias = norm["weight"][:, None] * layer.weight, norm["bias"] @ layer.weight + layer.bias
    return replace(layer, weight=weight, bias=bias)


def _attention(graph: Graph, x: str, block: Weights, dense: Dense) -> str:
    parts = [block.linear(f"self_attn.{letter}_proj") for letter in "qkv"]
    weight, bias = np.hstack([p.weight for p in parts]), np.hstack([p.bias for p in parts])
    joint = _after_norm(Layer(parts[0].name, weight, bias), block.under("layer_norm1"))
    x = dense(graph, x, joint, standardise=True)
    qkv = graph.add_many("Split", 3, x, axis=-1, num_outputs=3)
    x = graph.add("com.microsoft.MultiHeadAttention", *qkv, num_heads=len(weight) // HEAD_WIDTH)
    return dense(graph, x, block.linear("self_attn.out_proj"))


def _mlp(graph: Graph, x: str, block: Weights, norm: str, dense: Dense) -> str:
    x = dense(graph, x, _after_norm(block.linear("mlp.fc1"), block.under(norm)), standardise=True)
    return dense(graph, graph.add("com.microsoft.FastGelu", x), block.linear("mlp.fc2"))


def _clusters(graph: Graph, tokens: str) -> str:
    """The nearest medoid of each token, by the cosine of centred tokens.

    Each medoid in turn is the token that most raises the sum of those cosines.
    """
    centred = graph.add("Sub", tokens, graph.add("ReduceMean", tokens, np.array([0])))
    unit = graph.add("LpNormalization", centred)
    cosines = graph.add("Gemm", unit, unit, transB=1)
    nearest: str | Floats = np.array(-1, np.float32)
    medoids = []
    for _ in range(REGIONS):
        sums = graph.add("ReduceSum", graph.add("Max", cosines, nearest), np.array([1]), keepdims=0)
        medoids.append(graph.add("Gather", cosines, graph.add("ArgMax", sums)))
        nearest = graph.add("Max", medoids[-1], nearest)
    return graph.add("ArgMax", graph.add("Concat", *medoids, axis=0))


def _head(graph: Graph, tokens: str, masks: str | Floats, head: Weights) -> str:
    """A vector for each row of `masks`, which is added to the attention's logits."""
    x = _pool(graph, tokens, masks, head)
    return graph.add("Add", x, _mlp(graph, x, head, "layernorm", float_dense))


def _pool(graph: Graph, x: str, masks: str | Floats, head: Weights) -> str:
    """Attention with one fixed query, so keys and values are never formed for each patch."""
    query, key, value = np.split(head["attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(head["attention.in_proj_bias"], 3)
    by_head = (-1, HEAD_WIDTH, len(key))
    probe = (query @ head["probe"].ravel() + query_bias).reshape(-1, HEAD_WIDTH)
    seek = np.einsum("hi,hij->jh", probe, key.reshape(by_head)) / HEAD_WIDTH**0.5
    logits = graph.add("Transpose", graph.add("MatMul", x, seek), perm=[2, 0, 1])
    means = graph.add("MatMul", graph.add("Softmax", graph.add("Add", logits, masks)), x)
    values = graph.add("MatMul", means, value.reshape(by_head).transpose(0, 2, 1))
    values = graph.add("Transpose", values, perm=[1, 0, 2])
    x = graph.add("Add", graph.add("Reshape", values, np.array([-1, len(key)])), value_bias)
    return float_dense(graph, x, head.linear("attention.out_proj"))
