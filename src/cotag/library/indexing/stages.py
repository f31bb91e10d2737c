"""The extractors that follow the pictures, and where the library keeps their evidence."""

import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from cotag.errors import CotagError
from cotag.extractors.metadata import MetadataEvidence, MetadataExtractor
from cotag.extractors.names import NameExtractor
from cotag.extractors.passages import Passage
from cotag.extractors.protocol import PortableExtractor
from cotag.extractors.speech.extractor import DEFAULT_MODEL, SpeechExtractor
from cotag.extractors.subtitles import SubtitleExtractor
from cotag.extractors.text.extractor import TextExtractor
from cotag.library.indexing.extraction import Stage
from cotag.library.store import files, metadata, passages
from cotag.library.store.database import Store
from cotag.library.store.settings import SPEECH_MODEL


def stages(store: Store, skip: Collection[str], device: str) -> list[Stage[Any]]:
    """Those that are not skipped, cheapest first."""
    speech = SpeechExtractor(SPEECH_MODEL.get(store) or DEFAULT_MODEL, device)
    known: list[Stage[Any]] = [
        _of_words("Naming", NameExtractor()),
        Stage("Reading the metadata of", MetadataExtractor(), _save_metadata, _clear_metadata),
        _of_words("Reading the subtitles of", SubtitleExtractor()),
        _of_words("Reading the text in", TextExtractor(device), costly=True),
        _of_words("Transcribing", speech, costly=True, spared=files.without_sound),
    ]
    names = [stage.extractor.name for stage in known]
    if unknown := sorted(set(skip) - set(names)):
        raise CotagError(f'"{unknown[0]}" is no extractor that can be skipped: {", ".join(names)}')
    return [stage for stage in known if stage.extractor.name not in skip]


def choose_speech_model(store: Store, model: str | os.PathLike[str]) -> None:
    """Make a Whisper the library's, once it is known to work."""
    name = str(Path(model).resolve()) if Path(model).is_dir() else os.fspath(model)
    SpeechExtractor(name).prepare()
    SPEECH_MODEL.set(store, name)


def _of_words(
    title: str, extractor: PortableExtractor[list[Passage]], **options: Any
) -> Stage[list[Passage]]:
    save, clear = (partial(f, extractor=extractor.name) for f in (passages.add, passages.clear))
    return Stage(title, extractor, save, clear, **options)


def _save_metadata(store: Store, number: int, evidence: MetadataEvidence) -> None:
    metadata.save(store, number, evidence.metadata)
    metadata.save_template(store, number, evidence.template)
    passages.add(store, number, evidence.passages(), extractor=MetadataExtractor.name)
    if evidence.video:
        files.set_format(store, number, evidence.video)


def _clear_metadata(store: Store, number: int) -> None:
    passages.clear(store, number, extractor=MetadataExtractor.name)
