"""Words put straight into a library, without any model."""

from cotag.extractors.passages import Word, spoken
from cotag.library.store import passages


def said(text, start, end):
    words, step = text.split(), (end - start) / len(text.split())
    times = [round(start + n * step, 3) for n in range(len(words) + 1)]
    return spoken(list(map(Word, [f" {word}" for word in words], times, times[1:])), "en")


def add(library, id, *found, extractor="speech"):
    passages.add(library._store, library.item(id).file.number, found, extractor=extractor)
