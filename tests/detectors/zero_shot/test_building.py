import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cotag.detectors.zero_shot import runtime
from cotag.detectors.zero_shot.building import PATCHES, build
from cotag.detectors.zero_shot.graph import Graph
from cotag.detectors.zero_shot.network import float_dense, picture_tower
from cotag.detectors.zero_shot.quantise import round_weights
from cotag.detectors.zero_shot.tokenizer import tokenize
from cotag.detectors.zero_shot.weights import Weights
from tests.detectors.zero_shot import literal

NOISE = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return tmp_path_factory.mktemp("source")


@pytest.fixture(scope="module")
def tensors(source):
    return literal.write_model(source)


@pytest.fixture(scope="module")
def built(source, tensors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built # 100%")
    build(source, folder)
    return folder


def test_the_float_picture_graph_is_the_literal_model(source, tensors, photos, tmp_path):
    graph = Graph(tmp_path / "float.onnx", np.uint8, PATCHES)
    graph.save(picture_tower(graph, Weights(source / "model.safetensors"), float_dense))
    [vector], _ = runtime.PictureTower(tmp_path / "float.onnx")([photos["cat"]])
    np.testing.assert_allclose(vector, literal.picture_vector(tensors, photos["cat"]), atol=1e-4)


@pytest.mark.parametrize("picture", [NOISE, 0 * NOISE, np.full((1, 1, 3), 255, np.uint8)])
def test_int8_stays_close_on_pictures_unlike_the_bundled_ones(built, tensors, picture):
    [vector], _ = runtime.PictureTower(built / runtime.PICTURE_GRAPH)([picture])
    exact = literal.picture_vector(tensors, picture)
    assert np.linalg.norm(vector - exact) < 0.03 * np.linalg.norm(exact)


def test_a_region_is_the_pooling_head_on_a_cluster_of_patches(built, tensors, photos):
    tokens = literal.patch_tokens(tensors, photos["cat"])
    regions = runtime.RegionHead(built / runtime.REGION_GRAPH)(tokens[None].astype(np.float32))
    clusters = literal.clusters(tokens, 16)
    assert np.array_equal(regions.patches.ravel(), clusters)
    exact = np.array([literal.pooled(tensors, tokens[clusters == each]) for each in range(16)])
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    np.testing.assert_allclose(regions.vectors[0], exact, atol=1e-4)
    np.testing.assert_allclose(regions.areas[0], np.bincount(clusters) / 196, rtol=1e-6)


def test_the_text_graph_is_the_literal_model(built, tensors):
    texts = ["abc abc", "", "cab " * 9]
    ids = tokenize(built / runtime.TOKENIZER, texts, literal.TOKENS)
    exact = [literal.text_vector(tensors, row) for row in ids]
    np.testing.assert_allclose(runtime.TextTower(built)(texts), exact, atol=2e-3)


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("abc abc", "abc ▁abc <eos> <pad>"),
        ("abbc", "ab bc <eos> <pad>"),
        ("aaa", "aa a <eos> <pad>"),
        ("éa", "<0xC3> <0xA9> a <eos>"),
        ("ccccc", "c c c <eos>"),
    ],
)
def test_tokens_follow_the_order_of_the_merges(built, text, pieces):
    [ids] = tokenize(built / runtime.TOKENIZER, [text], 4)
    assert [literal.PIECES[number] for number in ids] == pieces.split()


def test_a_second_build_gives_the_same_bytes(source, built, tmp_path):
    build(source, tmp_path)
    assert {path.name for path in built.iterdir()} == set(runtime.FILES)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in built.iterdir()
    }


@given(arrays(np.float32, (6, 3), elements=st.floats(-100, 100, width=32)))
def test_rounded_weights_cannot_overflow_a_16_bit_sum_of_two_products(weight):
    levels, step = round_weights(weight)
    pairs = levels.astype(int).reshape(3, 2, 3)
    for sign in 1, -1:
        assert 255 * (sign * pairs).clip(0).sum(axis=1).max() < 2**15
    assert (np.abs(levels * step - weight) <= 0.501 * step).all()
