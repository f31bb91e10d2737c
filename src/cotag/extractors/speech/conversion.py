"""Turns Whisper's published files into an int8 model for CTranslate2, without PyTorch."""

import itertools
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from cotag.detectors.zero_shot.weights import Weights

SECONDS_PER_TIMESTAMP = 0.02


def convert(source: Path, target: Path) -> None:
    """Write the model of the folder `source`, in the layout of transformers, into `target`."""
    config = json.loads((source / "config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = Weights(source / "model.safetensors").under("model")
    _fill_encoder(spec.encoder, weights.under("encoder"))
    _fill_decoder(spec.decoder, weights.under("decoder"))
    _configure(spec.config, config | json.loads((source / "generation_config.json").read_bytes()))
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    spec.validate()
    spec.optimize("int8_float32")
    spec.save(str(target))
    for name in "tokenizer.json", "preprocessor_config.json":
        shutil.copyfile(source / name, target / name)


def _fill_encoder(spec: Any, weights: Weights) -> None:
    for name in "conv1", "conv2":
        convolution = getattr(spec, name)
        convolution.weight, convolution.bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    _fill_layers(spec, weights)


def _fill_decoder(spec: Any, weights: Weights) -> None:
    spec.embeddings.weight = spec.projection.weight = _matrix(weights, "embed_tokens")
    _fill_layers(spec, weights)
    for layer, source in zip(spec.layer, weights.under("layers").children(), strict=True):
        _fill_norm(layer.attention.layer_norm, source.under("encoder_attn_layer_norm"))
        query, key_and_value, output = layer.attention.linear
        _fill_linear(query, source.under("encoder_attn"), "q_proj")
        _fill_linear(key_and_value, source.under("encoder_attn"), "k_proj", "v_proj")
        _fill_linear(output, source.under("encoder_attn"), "out_proj")


def _fill_layers(spec: Any, weights: Weights) -> None:
    """What the encoder and the decoder have in common."""
    spec.position_encodings.encodings = weights["embed_positions.weight"]
    _fill_norm(spec.layer_norm, weights.under("layer_norm"))
    for layer, source in zip(spec.layer, weights.under("layers").children(), strict=True):
        _fill_norm(layer.self_attention.layer_norm, source.under("self_attn_layer_norm"))
        inputs, output = layer.self_attention.linear
        _fill_linear(inputs, source.under("self_attn"), "q_proj", "k_proj", "v_proj")
        _fill_linear(output, source.under("self_attn"), "out_proj")
        _fill_norm(layer.ffn.layer_norm, source.under("final_layer_norm"))
        _fill_linear(layer.ffn.linear_0, source, "fc1")
        _fill_linear(layer.ffn.linear_1, source, "fc2")


def _fill_norm(spec: Any, weights: Weights) -> None:
    spec.gamma, spec.beta = weights["weight"], weights["bias"]


def _fill_linear(spec: Any, weights: Weights, *names: str) -> None:
    """One layer that computes the named ones side by side. Whisper's keys have no bias."""
    matrices = [_matrix(weights, name) for name in names]
    biases = [
        np.zeros_like(matrix[:, 0]) if name == "k_proj" else weights[f"{name}.bias"]
        for name, matrix in zip(names, matrices, strict=True)
    ]
    spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)


def _matrix(weights: Weights, name: str) -> Any:
    """Half precision loses nothing that int8 keeps, and halves the memory of converting."""
    return weights[f"{name}.weight"].astype(np.float16)


def _configure(spec: Any, config: dict[str, Any]) -> None:
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_half = list(itertools.product(range(layers // 2, layers), range(heads)))
    spec.alignment_heads = config.get("alignment_heads", upper_half)
    spec.suppress_ids = config.get("suppress_tokens") or []
    spec.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.lang_ids = sorted(config.get("lang_to_id", {}).values())


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    """Every token in order. Older tokenizers leave out the timestamps at the end."""
    ids = Tokenizer.from_file(str(tokenizer)).get_vocab()
    tokens = sorted(ids, key=ids.get)[:size]
    return tokens + [f"<|{n * SECONDS_PER_TIMESTAMP:.2f}|>" for n in range(size - len(tokens))]
