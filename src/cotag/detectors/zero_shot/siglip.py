"""The default model, SigLIP 2: fetched, built and loaded when it is first needed."""

import logging
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from cotag.arrays import Floats, Picture
from cotag.detectors.regions import Regions
from cotag.detectors.zero_shot.cache import built_once, cache_folder
from cotag.detectors.zero_shot.detector import ZeroShotDetector
from cotag.detectors.zero_shot.devices import GPU_BATCH, on_gpu
from cotag.detectors.zero_shot.fingerprint import fingerprint
from cotag.errors import CotagError

NAME = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
FILES = ("config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors")
# Facts of those files, stated here so that opening the detector reads nothing.
IDENTITY = "3d482ac8240b281b"
SIDE = 224
DIMENSIONS = 768
SCALE = 112.66891
BIAS = -16.771725
# Raise the number whenever the built files change.
BUILD = "siglip2-base-2"
PROMPTS = Path(__file__).with_name("prompts.npz")

log = logging.getLogger(__name__)


def open_siglip(folder: Path | None, device: str) -> ZeroShotDetector:
    """The default detector, from a folder that holds its files or else from the hub."""
    if folder and (missing := [file for file in FILES if not (folder / file).is_file()]):
        raise CotagError(f"{folder} lacks {', '.join(missing)} of {NAME}")
    name = str(folder) if folder else NAME
    towers = SiglipTowers(folder, device)
    return ZeroShotDetector(
        name, IDENTITY, SIDE, DIMENSIONS, SCALE, BIAS, towers, towers.encode_regions, PROMPTS
    )


class SiglipTowers:
    """Texts run on ONNX Runtime; pictures do too, unless there is a GPU for them."""

    def __init__(self, folder: Path | None, device: str) -> None:
        self._folder = folder
        self._device = device
        self._loading = threading.Lock()

    @property
    def batch(self) -> int:
        return GPU_BATCH if on_gpu(self._device) else 1

    def encode_pictures(self, pictures: Sequence[Picture]) -> Floats:
        with self._loading:
            tower = self._picture_tower
        return tower(pictures)[0]

    def encode_regions(self, pictures: Sequence[Picture]) -> tuple[Floats, Regions]:
        with self._loading:
            tower, head = self._picture_tower, self._region_head
        vectors, tokens = tower(pictures)
        return vectors, head(tokens)

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        with self._loading:
            tower = self._text_tower
        return tower(texts)

    @cached_property
    def _picture_tower(self) -> Callable[[Sequence[Picture]], tuple[Floats, Floats]]:
        if on_gpu(self._device):
            from cotag.detectors.zero_shot.torch_model import TorchTowers

            return TorchTowers(str(self._folder or download()), gpu=True).encode_patches

        from cotag.detectors.zero_shot.runtime import PICTURE_GRAPH, PictureTower

        return PictureTower(self._built() / PICTURE_GRAPH)

    @cached_property
    def _region_head(self) -> Callable[[Floats], Regions]:
        from cotag.detectors.zero_shot.runtime import REGION_GRAPH, RegionHead

        return RegionHead(self._built() / REGION_GRAPH)

    @cached_property
    def _text_tower(self) -> Callable[[Sequence[str]], Floats]:
        from cotag.detectors.zero_shot.runtime import TextTower

        return TextTower(self._built())

    def _built(self) -> Path:
        from cotag.detectors.zero_shot import runtime

        return built_once(BUILD, runtime.FILES, self._build)

    def _build(self, target: Path) -> None:
        from cotag.detectors.zero_shot.building import build

        source = self._folder or download()
        log.warning("Preparing the model in %s; this is done once.", cache_folder())
        build(source, target)


def download() -> Path:
    """The folder of the model's files in the hub's cache, fetched if they are not there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    def fetch(revision: str) -> Path:
        paths = [hf_hub_download(NAME, file, revision=revision) for file in FILES]
        if fingerprint(folder := Path(paths[0]).parent) != IDENTITY:
            log.warning("The weights in %s are damaged; downloading them again.", folder)
            hf_hub_download(NAME, FILES[-1], revision=revision, force_download=True)
        return folder

    if not try_to_load_from_cache(NAME, FILES[-1], revision=REVISION):
        log.warning("Downloading %s (1.5 GB); this is done once.", NAME)
    try:
        try:
            folder = fetch(REVISION)
        except HfHubHTTPError:
            # Some mirrors serve a model's main branch only.
            folder = fetch("main")
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise CotagError(
            f"{NAME} could not be downloaded ({cause}); try again, or fetch it on another machine"
            " and give its folder as --model"
        ) from error
    if fingerprint(folder) != IDENTITY:
        raise CotagError(
            f"{folder} does not hold revision {REVISION} of {NAME}; delete it and retry"
        )
    return folder
