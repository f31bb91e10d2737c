"""Cut a sequence of `index` and `label` short, again and again, and check the library each time.

Run as `python -m tests.library.indexing.crashes kill|full FOLDER COUNT`. Every step is a fork of
this process, which has imported everything and started no thread.
"""

import importlib
import multiprocessing
import os
import pickle
import random
import resource
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from cotag import CotagError, Library
from cotag.extractors.decoders import Decoders
from cotag.library.indexing import workers
from cotag.library.store.database import Store
from tests.library.fakes import COLOURS, ColourDetector, register_colours, write_photo, write_video
from tests.library.indexed import contents, run_here

CORRECTIONS = [("0.png", "nice"), ("1.png", "nice"), ("clip.mp4#2", "blue")]
IMPORTED = 12
REFUSED = 3
INDEXING = -1
FORKS = multiprocessing.get_context("fork")


def make_inputs(folder):
    for number, colour in enumerate([*COLOURS] * 2):
        write_photo(folder / f"media/{number}.png", colour, number)
    write_photo(folder / "media/copy.png", "red", 0)
    write_video(folder / "media/clip.mp4", ["red", "blue"], seconds=1)
    (folder / "media/broken.jpg").write_text("no picture")
    (folder / "lexicon.txt").write_text("\n".join(COLOURS))
    rows = [f"{number}.png,red,{int(number % 8 == 0)}" for number in range(IMPORTED)]
    (folder / "labels.csv").write_text("\n".join(["id,concept,label", *rows]))


def sequence(folder, target, acknowledged):
    with Library(target) as library:
        library.index(folder / "media", lexicon=folder / "lexicon.txt", model=ColourDetector())
        acknowledged.value = 0
        library.label(folder / "labels.csv")
        acknowledged.value = IMPORTED
        for id, concept in CORRECTIONS:
            library.judge(id, concept, True)
            acknowledged.value += 1


def cramped(limit, *arguments):
    """A limit on file size makes writes fail midway, as a full disk does."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        sequence(*arguments)
    except CotagError:
        os._exit(REFUSED)


def state(target):
    with Library(target) as library, closing(Store(target, create=False)) as store:
        (scores,) = library.score_tables()
        return contents(store), sorted(library.label_table().rows(), key=str), scores.values


def run_clean(folder, acknowledged):
    make_inputs(folder)
    sequence(folder, folder / "clean", acknowledged)
    (folder / "clean.pickle").write_bytes(pickle.dumps(state(folder / "clean")))
    (folder / "modules.txt").write_text("\n".join(sys.modules))


def check(folder, target, acknowledged):
    with Library(target) as library:
        labels = library.info().labels
    assert labels >= acknowledged.value, "an acknowledged label was lost"
    assert not 0 < labels < IMPORTED, "half an import was kept"
    sequence(folder, target, acknowledged)
    *stored, scores = state(target)
    *clean, clean_scores = pickle.loads((folder / "clean.pickle").read_bytes())
    assert stored == clean
    np.testing.assert_allclose(scores, clean_scores, atol=1e-5)


def start(function, *arguments):
    process = FORKS.Process(target=function, args=arguments)
    process.start()
    return process


def finish(process):
    process.join()
    return process.exitcode


def await_indexing(process, acknowledged):
    while acknowledged.value == INDEXING and process.is_alive():
        time.sleep(0.001)


def phase_lengths(folder, acknowledged):
    """The seconds that indexing and labelling take."""
    acknowledged.value, began = INDEXING, time.monotonic()
    process = start(sequence, folder, folder / "timed", acknowledged)
    await_indexing(process, acknowledged)
    indexed = time.monotonic()
    finish(process)
    return [indexed - began, time.monotonic() - indexed]


def main(fault, folder, count):
    Decoders.run, workers.TICK_SECONDS = run_here, 0.001
    Decoders.warm_up = lambda *_: None
    register_colours()
    chance, acknowledged = random.Random(0), FORKS.RawValue("i")
    assert finish(start(run_clean, folder, acknowledged)) == 0
    for module in (folder / "modules.txt").read_text().split():
        with suppress(ImportError):
            importlib.import_module(module)
    lengths, cut, trial = phase_lengths(folder, acknowledged), 0, 0
    while cut < count:
        acknowledged.value, trial = INDEXING, trial + 1
        arguments = folder, folder / str(trial), acknowledged
        if fault == "kill":
            process, phase = start(sequence, *arguments), trial % 2
            if phase:
                await_indexing(process, acknowledged)
            process.join(chance.uniform(0, lengths[phase]))
            process.kill()
        else:
            process = start(cramped, round(10 ** chance.uniform(4.5, 6.5)), *arguments)
        code = finish(process)
        if code == 0:
            # The sequence outran its fault, so the next one is aimed earlier.
            lengths[trial % 2] *= 0.9
            continue
        assert code in (-9, REFUSED), f"trial {trial} failed by itself"
        cut += 1
        print(code, acknowledged.value, flush=True)
        assert finish(start(check, *arguments)) == 0, f"trial {trial}"


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
