"""Any CLIP or SigLIP model that transformers loads, on the processor or a GPU."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from cotag.arrays import Floats, Picture
from cotag.detectors.zero_shot.detector import ZeroShotDetector
from cotag.detectors.zero_shot.devices import GPU_BATCH
from cotag.detectors.zero_shot.fingerprint import fingerprint
from cotag.errors import CotagError

CPU_BATCH = 4
# CLIP's cosines lie near 0.3 for a match and 0.2 otherwise, and it learns no bias. These put them
# at about -2 and -12, where the default model's logits lie.
CLIP_SCALE = 100.0
CLIP_BIAS = -32.0
# For SigLIP 2's NaFlex models, which take 256 patches of any layout.
FLEXIBLE_SIDE = 256


def open_torch(name: str, *, gpu: bool) -> ZeroShotDetector:
    """The detector of a model on the hub or in a folder."""
    towers = TorchTowers(name, gpu=gpu)
    model = towers.model
    config = transformers.utils.cached_file(name, "config.json", local_files_only=True)
    scale, bias = CLIP_SCALE, CLIP_BIAS
    if hasattr(model, "logit_bias"):
        scale, bias = model.logit_scale.float().exp().item(), model.logit_bias.item()
    side = getattr(model.config.vision_config, "image_size", FLEXIBLE_SIDE)
    dimensions = towers.encode_texts(["a photo."]).shape[1]
    identity = fingerprint(Path(config).parent)
    return ZeroShotDetector(name, identity, side, dimensions, scale, bias, towers)


class TorchTowers:
    """Half precision on a GPU, float32 on the processor."""

    def __init__(self, name: str, *, gpu: bool) -> None:
        self.batch = GPU_BATCH if gpu else CPU_BATCH
        self._name = name
        self._tokenizing = threading.Lock()
        dtype = torch.float16 if gpu else torch.float32
        model, report = _load(
            transformers.AutoModel.from_pretrained, name, dtype=dtype, output_loading_info=True
        )
        if not all(hasattr(model, part) for part in ("vision_model", "text_model", "logit_scale")):
            raise CotagError(f"{name} is a {model.config.model_type} model, not CLIP or SigLIP")
        if report["missing_keys"]:
            raise CotagError(f"{name} lacks weights, such as {min(report['missing_keys'])}")
        self.model = model.to("cuda" if gpu else "cpu").eval()
        self._processor = _load(transformers.AutoImageProcessor.from_pretrained, name)

    def encode_pictures(self, pictures: Sequence[Picture]) -> Floats:
        return _vectors(self._see(pictures))

    def encode_patches(self, pictures: Sequence[Picture]) -> tuple[Floats, Floats]:
        """The pictures' vectors, and the final tokens of their patches."""
        output = self._see(pictures)
        return _vectors(output), output.last_hidden_state.float().cpu().numpy()

    def _see(self, pictures: Sequence[Picture]) -> Any:
        # Callers run one call a core; on a GPU, the others prepare batches while one is running.
        torch.set_num_threads(1)
        inputs = self._processor(images=list(map(Image.fromarray, pictures)), return_tensors="pt")
        inputs = inputs.to(device=self.model.device, dtype=self.model.dtype)
        with torch.inference_mode():
            return self.model.get_image_features(**inputs)

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        length = self.model.config.text_config.max_position_embeddings
        with self._tokenizing:
            ids = self._tokenizer(
                list(texts), padding="max_length", truncation=True, max_length=length
            )["input_ids"]
        with torch.inference_mode():
            return _vectors(self.model.get_text_features(torch.tensor(ids).to(self.model.device)))

    @cached_property
    def _tokenizer(self) -> Any:
        return _load(_real_tokenizer, self._name)


def _real_tokenizer(name: str, **options: Any) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    # Without its files, transformers makes up a tokenizer that reads every text alike.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        raise OSError("its tokenizer's files are missing")
    return tokenizer


def _vectors(output: Any) -> Floats:
    vectors: Floats = output.pooler_output.float().cpu().numpy()
    return vectors


def _load(load: Callable[..., Any], name: str, **options: Any) -> Any:
    """Load from the hub's cache if possible, so that a cached model never touches the network."""
    options["trust_remote_code"] = False
    try:
        try:
            return load(name, local_files_only=True, **options)
        except (OSError, ValueError):
            return load(name, **options)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise CotagError(f"the model {name} could not be loaded: {cause}") from error
