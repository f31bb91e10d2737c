"""Speech: words found, the times of hits, speed against faster-whisper, and memory.

Name parts to run only those: `python -m benchmarks.bench_speech speed --minutes 60`.
"""

import argparse
import csv
import itertools
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.timing import CACHE, COTAG, DATA, table, time_and_memory
from cotag import Library
from cotag.extractors.protocol import SourceFile
from cotag.extractors.speech.extractor import DEFAULT_MODEL, SpeechExtractor
from cotag.extractors.speech.models import converted
from cotag.extractors.subtitles import read_subtitle_file
from cotag.library.store.terms import terms_of
from cotag.media.walk import MediaPath
from tests.media.recordings import RATE, read_all, silence, write_sound

SPEECH = DATA / "words" / "speech"
MUSIC = DATA / "videos" / "footage" / "big-buck-bunny_trailer.webm"
GROUPS = {"English": ("en",), "German, French, Portuguese, Spanish": ("de", "fr", "pt", "es")}


def transcripts():
    with (SPEECH / "transcripts.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def accuracy(options):
    """The recordings are copied, so that their subtitles are not there to help."""
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "library")) as library:
        paths = [shutil.copy(SPEECH / row["file"], scratch) for row in transcripts()]
        library.index(paths, skip=["text"], speech_model=options.model)

        def hits(word, name):
            found = library.search(f"said:{word}", top=None)
            return [hit for hit in found if hit.file.id == name]

        rows = []
        for group, languages in GROUPS.items():
            found = [
                bool(hits(word, row["file"]))
                for row in transcripts()
                if row["language"] in languages
                for word in set(terms_of(row["text"]))
                if len(word) >= 5 and word.isalpha()
            ]
            rows.append([group, len(found), 100 * np.mean(found)])
        table(f"Spoken words that said: finds, {options.model}", ["", "words", "%"], rows)
        errors = np.abs(list(start_errors(hits)))
        header = ["words", "median s", "within 1 s, %", "largest s"]
        figures = [len(errors), np.median(errors), 100 * np.mean(errors <= 1), errors.max()]
        table("A hit's start against its sentence in the subtitles", header, [figures])


def start_errors(hits):
    """For each word of five letters or more that a recording's subtitles have once."""
    for path in sorted(SPEECH.glob("*.srt")):
        name = next(row["file"] for row in transcripts() if Path(row["file"]).stem == path.stem)
        sentences = read_subtitle_file(path)
        counts = Counter(word for each in sentences for word in terms_of(each.text))
        for sentence in sentences:
            for word in terms_of(sentence.text):
                if len(word) >= 5 and counts[word] == 1 and (found := hits(word, name)):
                    yield found[0].start - sentence.start


def mixture(minutes):
    """A file that is half English speech, a quarter music and a quarter silence, and its words."""
    english = [row for row in transcripts() if row["language"] == "en"]
    order = np.random.default_rng(0).permutation(len(english))
    music, parts, words, owed = read_all(MUSIC)[0], [], [], 0
    for row in (english[at] for at in itertools.cycle(order)):
        parts.append(read_all(SPEECH / row["file"])[0])
        words += terms_of(row["text"])
        owed += len(parts[-1])
        # A break comes after each half minute of speech, or so.
        if owed >= 30 * RATE:
            parts += [np.resize(music, owed // 2), silence(owed / 2 / RATE)]
            owed = 0
            if sum(map(len, parts)) >= minutes * 60 * RATE:
                break
    CACHE.mkdir(exist_ok=True)
    return write_sound(CACHE / f"mixture-{minutes:g}.wav", np.concatenate(parts)), words


def word_error(found, said):
    """Levenshtein's distance over the number of words said, in percent."""
    found, steps = np.array(found), np.arange(len(found) + 1)
    row = steps
    for word in said:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (found != word)))
        row = np.minimum.accumulate(row - steps) + steps
    return 100 * row[-1] / len(said)


def speed(options):
    from faster_whisper import WhisperModel

    path, said = mixture(options.minutes)
    folder, samples = converted(options.model), read_all(path)[0]

    def ours():
        checkpoints = []
        file = SourceFile(MediaPath(path, path.name, "sound", 0, 0))
        SpeechExtractor(options.model, "cpu").extract(file, checkpoints.append)
        return [each for checkpoint in checkpoints for each in checkpoint.evidence or ()]

    def peer():
        return list(WhisperModel(str(folder), device="cpu").transcribe(samples)[0])

    rows = []
    for name, run in ("cotag", ours), ("faster-whisper", peer):
        start = time.perf_counter()
        words = terms_of(" ".join(each.text for each in run()))
        seconds = time.perf_counter() - start
        rows.append([name, seconds, len(samples) / RATE / seconds, word_error(words, said)])
    rows = [[*row, row[1] / rows[0][1]] for row in rows]
    title = f"{len(samples) / RATE / 60:.1f} minutes of mixed sound, {options.model}"
    table(title, ["", "s", "× real time", "word error, %", "time over cotag's"], rows)


def memory(options):
    rows = []
    for minutes in options.minutes, 4 * options.minutes:
        with tempfile.TemporaryDirectory() as folder:
            command = ["index", mixture(minutes)[0], "--speech-model", options.model]
            _, peak = time_and_memory(*COTAG, *command, "--library", folder)
        rows.append([f"{minutes:g}", peak / 1e9])
    table("Memory of cotag index, all processes", ["minutes", "GB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, memory)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    given = parser.parse_args()
    for name in given.parts:
        parts[name](given)
