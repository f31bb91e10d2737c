import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import huggingface_hub
import numpy as np
import polars as pl
import pytest
from PIL import Image

from cotag import CotagError
from cotag.detectors.lexicon import Concept, built_in_lexicon
from cotag.detectors.regions import Regions
from cotag.detectors.zero_shot import devices, open_zero_shot, siglip
from cotag.detectors.zero_shot.weights import Weights


def test_photos_get_their_own_names(default, photos):
    names = ["astronaut", "cat", "coffee", "coins", "rocket"]
    vectors = default.embed([photos[name] for name in names])
    scores = vectors @ default.directions([Concept(name) for name in names]).T
    assert scores.dtype == np.float32
    assert list(scores.argmax(axis=0)) == list(scores.argmax(axis=1)) == [0, 1, 2, 3, 4]


def test_neither_batch_nor_thread_changes_an_embedding(default, photos):
    pictures = [photos["cat"], photos["galaxies"], photos["rocket"][::-1, ::2]]
    with ThreadPoolExecutor(3) as pool:
        alone = np.vstack(list(pool.map(lambda picture: default.embed([picture]), pictures)))
    assert np.array_equal(default.embed(pictures), alone)


def test_regions_come_with_the_same_embedding_and_lie_where_their_subject_does(default, photos):
    halves = [Image.fromarray(photos[name]).resize((224, 224)) for name in ("cat", "coffee")]
    pictures = [np.hstack(halves), np.zeros((9, 9, 3), np.uint8)]
    embeddings, packed = default.embed_with_regions(pictures)
    assert np.array_equal(embeddings, default.embed(pictures))
    assert max(map(len, packed)) <= 8000
    regions = Regions.unpacked(packed, default.dimensions)
    assert (regions.vectors * default.encode_regions(pictures)[1].vectors).sum(axis=2).min() > 0.98
    cat, coffee = (
        regions.vectors[0] @ default.directions([Concept("cat"), Concept("coffee")]).T
    ).argmax(axis=0)
    columns = np.indices((14, 14))[1]
    assert columns[regions.patches[0] == cat].mean() < 6
    assert columns[regions.patches[0] == coffee].mean() > 7


def test_scores_match_those_of_transformers(default, data):
    table = pl.read_parquet(data / "scores/coco-siglip/train.scores.parquet")[:8, :11]
    exact = np.load(data / "scores/coco-siglip/train.embeddings.npy")[:8].astype(np.float32)
    paths = [data / f"photos/coco/images/{name}.jpg" for name in table["id"]]
    vectors = default.embed([np.asarray(Image.open(path).convert("RGB")) for path in paths])
    directions = default.directions([Concept(name) for name in table.columns[1:]])
    assert (vectors * exact).sum(axis=1).min() > 0.99
    logits = default.scale * exact @ directions.T + default.bias
    np.testing.assert_allclose(logits, table.drop("id").to_numpy(), atol=0.02)


def test_the_built_in_lexicon_needs_no_text_tower_and_has_its_vectors(default):
    concepts = [wording for concept in built_in_lexicon() for wording in (concept, concept.bare)]
    shipped = replace(default, towers=None).directions(concepts)
    fresh = replace(default, shipped=None).directions(concepts[::299])
    np.testing.assert_allclose(shipped[::299], fresh, atol=3e-4)


def test_the_stated_constants_are_those_of_the_weights(default):
    weights = Weights(siglip.download() / "model.safetensors")
    assert default.scale == pytest.approx(np.exp(weights["logit_scale"][0]))
    assert default.bias == pytest.approx(weights["logit_bias"][0])


def test_a_cached_search_loads_no_hub_client_and_turns_telemetry_off(default):
    default.directions([Concept("ocelot")])
    script = """
import os, sys
from cotag.detectors import Concept, open_zero_shot
detector = open_zero_shot()
assert "onnxruntime" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
detector.directions([Concept("ocelot")])
assert not {"huggingface_hub", "onnx", "torch", "PIL"} & set(sys.modules)
"""
    environment = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_a_folder_of_the_same_weights_is_the_same_model(default, monkeypatch):
    folder = siglip.download()
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    detector = open_zero_shot(folder)
    assert (detector.name, detector.identity) == (str(folder.resolve()), default.identity)


def test_a_folder_without_the_tokenizer_is_named(tmp_path, cache):
    (tmp_path / "model.safetensors").symlink_to(siglip.download() / "model.safetensors")
    with pytest.raises(CotagError, match=r"lacks .*tokenizer\.json"):
        open_zero_shot(tmp_path)


def test_a_failed_download_says_what_to_do(cache, monkeypatch):
    def fail(*_, **__):
        raise OSError("no route\nand more")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(CotagError, match=r"could not be downloaded \(no route\).*--model"):
        open_zero_shot().directions([Concept("ocelot")])


@pytest.mark.parametrize(
    ("model", "device", "message"),
    [
        (None, "gpu", '"gpu" is not a device'),
        (None, "cuda", "the device cuda needs PyTorch"),
        ("openai/clip-vit-base-patch32", "auto", "needs PyTorch.*torch extra"),
        ("./no/such/folder", "cpu", "neither a model's folder nor a hub name"),
        (".", "cpu", "has no config.json"),
    ],
)
def test_refusals_without_torch(model, device, message, monkeypatch):
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    with pytest.raises(CotagError, match=message):
        open_zero_shot(model, device)
