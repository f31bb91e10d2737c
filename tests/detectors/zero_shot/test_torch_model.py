import string

import numpy as np
import pytest
from PIL import Image

from cotag import CotagError
from cotag.detectors.lexicon import Concept
from cotag.detectors.zero_shot import open_zero_shot, siglip

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from cotag.detectors.zero_shot.torch_model import open_torch  # noqa: E402

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def write_clip(folder, seed):
    torch.manual_seed(seed)
    letters = string.ascii_lowercase + "."
    pieces = [*letters, *(f"{c}</w>" for c in letters), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer(vocab={p: n for n, p in enumerate(pieces)}, merges=[])
    text = SMALL | {"vocab_size": len(pieces), "bos_token_id": 54, "eos_token_id": 55}
    config = transformers.CLIPConfig(text_config=text, vision_config=SMALL, projection_dim=16)
    parts = transformers.CLIPModel(config).eval(), tokenizer, transformers.CLIPImageProcessorPil()
    for part in parts:
        part.save_pretrained(folder)
    return parts


def test_torch_and_the_default_path_agree(default, photos):
    detector = open_torch(siglip.NAME, gpu=False)
    for fact in "identity", "side", "dimensions", "scale", "bias":
        assert getattr(detector, fact) == pytest.approx(getattr(default, fact))
    pictures = [photos["cat"], photos["rocket"][100:]]
    assert (detector.embed(pictures) * default.embed(pictures)).sum(axis=1).min() > 0.995
    texts = "A rocket launch", "Straße in Köln, 1989", "東京の夜景 𓀀", "very " * 80
    concepts = [Concept(text) for text in texts]
    np.testing.assert_allclose(
        detector.directions(concepts), default.directions(concepts), atol=2e-4
    )


def test_a_clip_folder_gives_the_cosines_of_transformers(tmp_path, photos):
    model, tokenizer, processor = write_clip(tmp_path, seed=0)
    pictures = [photos["cat"], photos["coins"]]
    inputs = processor(images=list(map(Image.fromarray, pictures)), return_tensors="pt")
    inputs |= tokenizer(["a photo of cat.", "a photo of coins."], padding=True, return_tensors="pt")
    exact = (model(**inputs).logits_per_image / model.logit_scale.exp()).detach().numpy()
    detector = open_zero_shot(tmp_path, "cpu")
    cosines = detector.embed(pictures) @ detector.directions([Concept("cat"), Concept("coins")]).T
    np.testing.assert_allclose(cosines, exact, atol=1e-5)


def test_identity_follows_the_weights_and_not_the_folder(tmp_path):
    for name, seed in ("a", 0), ("copy", 0), ("other", 1):
        write_clip(tmp_path / name, seed)
    a, copy, other = (open_zero_shot(tmp_path / n, "cpu").identity for n in ("a", "copy", "other"))
    assert a == copy != other


def test_another_kind_of_model_is_refused(tmp_path):
    transformers.ViTModel(transformers.ViTConfig(**SMALL)).save_pretrained(tmp_path)
    with pytest.raises(CotagError, match="is a vit model, not CLIP or SigLIP"):
        open_zero_shot(tmp_path, "cpu")


def test_broken_weights_are_refused(tmp_path):
    write_clip(tmp_path, seed=0)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(CotagError, match="could not be loaded"):
        open_zero_shot(tmp_path, "cpu")


def test_a_folder_without_its_tokenizer_is_refused(tmp_path):
    write_clip(tmp_path, seed=0)
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(CotagError, match="tokenizer"):
        open_zero_shot(tmp_path, "cpu")


def test_cuda_is_used_or_refused(default, photos):
    if torch.cuda.is_available():
        vector = open_zero_shot(device="cuda").embed([photos["cat"]])
        assert (vector * default.embed([photos["cat"]])).sum() > 0.995
    else:
        with pytest.raises(CotagError, match="finds no CUDA GPU"):
            open_zero_shot(device="cuda")


def test_a_tokenizer_that_is_not_cached_yet_is_fetched(tmp_path, monkeypatch):
    for name in "hub", "cache":
        write_clip(tmp_path / name, seed=0)
    for file in (tmp_path / "cache").glob("tokenizer*"):
        file.unlink()
    load = transformers.AutoTokenizer.from_pretrained
    monkeypatch.setattr(
        transformers.AutoTokenizer,
        "from_pretrained",
        lambda name, local_files_only=False, **_: load(
            name if local_files_only else tmp_path / "hub"
        ),
    )
    cat, dog = open_zero_shot(tmp_path / "cache", "cpu").directions(
        [Concept("cat"), Concept("dog")]
    )
    assert cat @ dog < 0.999
