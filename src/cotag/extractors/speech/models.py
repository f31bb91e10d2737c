"""Finds a Whisper model: in a folder, in cotag's cache, or on the hub."""

import hashlib
import logging
import os
from pathlib import Path

from cotag.detectors.zero_shot.cache import built_once
from cotag.errors import CotagError

PUBLISHED = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "model.safetensors",
)
BUILT = ("config.json", "model.bin", "preprocessor_config.json", "tokenizer.json")
# Raise the number whenever the built files change.
BUILD = "whisper-1"

log = logging.getLogger(__name__)


def converted(name: str) -> Path:
    """The folder of a model in CTranslate2's format, which is made on first use."""
    folder = Path(name)
    if all((folder / file).is_file() for file in ("model.bin", "tokenizer.json")):
        return folder
    identity = name
    if folder.is_dir():
        if missing := [file for file in PUBLISHED if not (folder / file).is_file()]:
            raise CotagError(f"{folder} is not a Whisper model: it lacks {', '.join(missing)}")
        status = (folder / PUBLISHED[-1]).stat()
        identity = f"{folder.resolve()} {status.st_size} {status.st_mtime_ns}"

    def build(target: Path) -> None:
        from cotag.extractors.speech.conversion import convert

        source = folder if folder.is_dir() else _download(name)
        try:
            convert(source, target)
        except Exception as error:
            raise CotagError(f"{name} is not a Whisper model that cotag reads ({error})") from error

    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]
    return built_once(f"{BUILD}-{digest}", BUILT, build)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in PUBLISHED]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        log.warning("Downloading %s to transcribe speech; this is done once.", name)
        return Path([hf_hub_download(name, file) for file in PUBLISHED][-1]).parent
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise CotagError(
            f"{name} could not be downloaded ({cause}); try again, or fetch it on another machine"
            " and give its folder as --speech-model"
        ) from error
