"""A tiny SigLIP with random weights, and its forward pass as the paper writes it."""

import json

import numpy as np
from PIL import Image
from safetensors.numpy import save_file
from scipy.spatial.distance import cdist
from scipy.special import softmax

WIDTH, LAYERS, TOKENS = 128, 2, 8
PIECES = ["<pad>", "<eos>", *"▁abc", "ab", "bc", "abc", "▁abc", "aa", "<0xC3>", "<0xA9>"]
MERGES = [["b", "c"], ["a", "b"], ["a", "bc"], ["▁", "abc"], ["a", "a"]]


def write_model(folder):
    """Write the model's files and return its tensors."""
    rng, tensors = np.random.default_rng(0), {}

    def layer(name, *shape):
        spread = np.prod(shape[1:]) ** -0.5
        tensors[f"{name}weight"] = rng.normal(len(shape) == 1, min(spread, 0.2), shape)
        tensors[f"{name}bias"] = rng.normal(0, 0.2, shape[0])

    def mlp(name):
        layer(f"{name}.mlp.fc1.", 2 * WIDTH, WIDTH)
        layer(f"{name}.mlp.fc2.", WIDTH, 2 * WIDTH)

    for tower, positions in ("vision_model", 196), ("text_model", TOKENS):
        layer(f"{tower}.embeddings.position_embedding.", positions, WIDTH)
        for block in (f"{tower}.encoder.layers.{number}" for number in range(LAYERS)):
            layer(f"{block}.layer_norm1.", WIDTH)
            layer(f"{block}.layer_norm2.", WIDTH)
            mlp(block)
            for part in "q", "k", "v", "out":
                layer(f"{block}.self_attn.{part}_proj.", WIDTH, WIDTH)
    layer("vision_model.embeddings.patch_embedding.", WIDTH, 3, 16, 16)
    layer("vision_model.post_layernorm.", WIDTH)
    layer("vision_model.head.attention.in_proj_", 3 * WIDTH, WIDTH)
    layer("vision_model.head.attention.out_proj.", WIDTH, WIDTH)
    layer("vision_model.head.layernorm.", WIDTH)
    mlp("vision_model.head")
    tensors["vision_model.head.probe"] = rng.normal(size=(1, 1, WIDTH))
    layer("text_model.embeddings.token_embedding.", len(PIECES), WIDTH)
    layer("text_model.final_layer_norm.", WIDTH)
    layer("text_model.head.", WIDTH, WIDTH)

    save_file({k: v.astype(np.float32) for k, v in tensors.items()}, folder / "model.safetensors")
    model = {"vocab": {piece: number for number, piece in enumerate(PIECES)}, "merges": MERGES}
    (folder / "tokenizer.json").write_text(json.dumps({"model": model}))
    return tensors


def picture_vector(t, picture):
    return pooled(t, patch_tokens(t, picture))


def clusters(tokens, count):
    """Each token's nearest among medoids that are chosen greedily."""
    cosines, medoids = np.nan_to_num(1 - cdist(*[tokens - tokens.mean(axis=0)] * 2, "cosine")), []
    for _ in range(count):
        medoids.append(max(range(196), key=lambda new: cosines[[*medoids, new]].max(axis=0).sum()))
    return cosines[medoids].argmax(axis=0)


def patch_tokens(t, picture):
    pixels = np.asarray(Image.fromarray(picture).resize((224, 224), Image.Resampling.BILINEAR))
    patches = (pixels / 127.5 - 1).reshape(14, 16, 14, 16, 3)
    name = "vision_model.embeddings.patch_embedding"
    x = np.einsum("ayAxc,wcyx->aAw", patches, t[f"{name}.weight"], optimize=True)
    x = _encoder(t, "vision_model", x.reshape(-1, WIDTH) + t[f"{name}.bias"])
    return _norm(t, "vision_model.post_layernorm", x)


def pooled(t, x):
    head = "vision_model.head"
    weights = np.split(t[f"{head}.attention.in_proj_weight"], 3)
    biases = np.split(t[f"{head}.attention.in_proj_bias"], 3)
    inputs = t[f"{head}.probe"][0], x, x
    x = _attend(*(i @ w.T + b for i, w, b in zip(inputs, weights, biases, strict=True)))
    x = _linear(t, f"{head}.attention.out_proj", x)
    return (x + _mlp(t, head, _norm(t, f"{head}.layernorm", x)))[0]


def text_vector(t, ids):
    x = _encoder(t, "text_model", t["text_model.embeddings.token_embedding.weight"][ids])
    return _linear(t, "text_model.head", _norm(t, "text_model.final_layer_norm", x))[-1]


def _encoder(t, tower, x):
    x = x + t[f"{tower}.embeddings.position_embedding.weight"]
    for block in (f"{tower}.encoder.layers.{number}" for number in range(LAYERS)):
        normed = _norm(t, f"{block}.layer_norm1", x)
        mixed = _attend(*(_linear(t, f"{block}.self_attn.{p}_proj", normed) for p in "qkv"))
        x = x + _linear(t, f"{block}.self_attn.out_proj", mixed)
        x = x + _mlp(t, block, _norm(t, f"{block}.layer_norm2", x))
    return x


def _attend(*qkv):
    heads = zip(*(np.hsplit(part, WIDTH // 64) for part in qkv), strict=True)
    return np.hstack([softmax(q @ k.T / 8, axis=1) @ v for q, k, v in heads])


def _mlp(t, name, x):
    x = _linear(t, f"{name}.mlp.fc1", x)
    x = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    return _linear(t, f"{name}.mlp.fc2", x)


def _norm(t, name, x):
    x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
    return x * t[f"{name}.weight"] + t[f"{name}.bias"]


def _linear(t, name, x):
    return x @ t[f"{name}.weight"].T + t[f"{name}.bias"]
