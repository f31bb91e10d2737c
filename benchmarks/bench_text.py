"""On-screen text: words found on ICDAR, and speed against RapidOCR on every keyframe.

Name parts to run only those: `python -m benchmarks.bench_text accuracy`.
"""

import csv
import os
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from benchmarks.timing import CACHE, DATA, table
from cotag import Library
from cotag.extractors.protocol import SourceFile
from cotag.extractors.text.extractor import TextExtractor
from cotag.library.store.terms import document, forms, terms_of
from cotag.media import kind_of, open_video, read_parts
from cotag.media.walk import MediaPath

TEXT = DATA / "words" / "text"
SETS = {"ic03": "ICDAR 2003", "ic15": "ICDAR 2015"}
# RapidOCR's confidence in a line, from which its words are seldom misread.
SURE = 0.95


def long_words(text):
    """Words of four letters or more, and each character of Chinese."""
    return {term for term in terms_of(text) if len(term) >= 4 or term >= "\u3400"}


def accuracy():
    words = defaultdict(set)
    with (TEXT / "words.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            words[row["file"]] |= long_words(row["word"])
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        library.index(TEXT)
        found = defaultdict(list)
        for name, written in words.items():
            for word in written:
                hits = library.search(f"text:{word}", top=None)
                found[SETS[name[:4]]].append(any(hit.id == name for hit in hits))
    rows = [[name, len(each), 100 * np.mean(each)] for name, each in found.items()]
    table("Written words that text: finds", ["", "words", "%"], rows)


def camera_photos():
    """At 12 megapixels, of which a fifth are of signs."""
    folder = CACHE / "text-photos"
    folder.mkdir(parents=True, exist_ok=True)
    signs = sorted(TEXT.glob("ic03*"))[::18]
    for path in [*sorted((DATA / "photos/coco/images").iterdir())[200:232], *signs]:
        if not (folder / path.name).exists():
            Image.open(path).resize((4032, 3024)).save(folder / path.name, quality=90)
    return sorted(folder.iterdir())


def materials():
    videos = [*DATA.glob("videos/footage/*"), *DATA.glob("videos/shots/*")]
    return {
        "small photos": sorted((DATA / "photos/coco/images").iterdir())[200:350],
        "camera photos": camera_photos(),
        "edited video": sorted(path for path in videos if kind_of(path)),
    }


def source(path):
    media = MediaPath(path, path.name, kind_of(path), 0, 0)
    if media.kind == "photo":
        return SourceFile(media)
    with open_video(path) as video:
        items = [(float(p.start), float(p.end), float(p.key_time)) for p in read_parts(video, 224)]
    return SourceFile(media, duration=items[-1][1], items=tuple(items))


def keyframes(file):
    if file.media.kind == "photo":
        yield file.media.path
        return
    with open_video(file.media.path) as video:
        for frame in video.frames(sparse=True):
            if any(frame.start <= key + 1e-4 < frame.end for _, _, key in file.items):
                yield frame.image.to_ndarray(format="bgr24")


def ours(file):
    checkpoints = []
    found = TextExtractor("cpu").extract(file, checkpoints.append)
    found += [passage for each in checkpoints for passage in each.evidence or ()]
    return {term for each in found for term in document(each.text, each.variants, ()).split()}


def speed():
    """Both decode for themselves, and have their models loaded."""
    from rapidocr import RapidOCR

    peer, rows = RapidOCR(params={"Global.log_level": "error"}), []
    ours(source(next(TEXT.glob("*.jpg"))))
    for name, paths in materials().items():
        files = list(map(source, paths))
        start = time.perf_counter()
        with ThreadPoolExecutor(TextExtractor().processes(os.cpu_count())) as threads:
            found = list(threads.map(ours, files))
        middle = time.perf_counter()
        results = [[peer(picture) for picture in keyframes(file)] for file in files]
        seconds = middle - start, time.perf_counter() - middle
        counts = [figure for least in (0, SURE) for figure in kept(found, results, least)]
        rows.append([name, sum(map(len, results)), *seconds, seconds[1] / seconds[0], *counts])
    header = ["", "keyframes", "cotag, s", "RapidOCR, s", "ratio"]
    header += ["its words", "kept, %", "its sure words", "kept, %"]
    table("Against RapidOCR on every keyframe", header, rows)


def kept(found, results, least):
    """How many words the peer found with this confidence, and the share that a search finds."""
    matches = []
    for terms, of_file in zip(found, results, strict=True):
        lines = [
            pair
            for each in of_file
            for pair in zip(each.txts or (), each.scores or (), strict=True)
        ]
        words = {word for text, score in lines if score >= least for word in long_words(text)}
        matches += [not terms.isdisjoint(forms(word)) for word in words]
    return len(matches), 100 * np.mean(matches)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["accuracy", "speed"]:
        {"accuracy": accuracy, "speed": speed}[part]()
