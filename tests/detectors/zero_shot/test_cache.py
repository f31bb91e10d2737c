import subprocess
import sys

import numpy as np
import pytest

from cotag import CotagError
from cotag.detectors.zero_shot.cache import TextCache, built_once

BUILDER = """
import os, sys, time
from cotag.detectors.zero_shot.cache import built_once

def build(folder):
    (folder / sys.argv[1]).touch()
    (folder / "whole").touch()
    print("building", flush=True)
    time.sleep(float(sys.argv[2]))

built_once("model", ["whole"], build)
"""


def builder(file, seconds):
    command = [sys.executable, "-c", BUILDER, file, str(seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_processes_that_start_together_build_once(cache):
    processes = [builder(name, 0.5) for name in "abc"]
    assert "".join(process.communicate()[0] for process in processes) == "building\n"
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(list((cache / "model").iterdir())) == 2


def test_a_killed_build_leaves_nothing_in_the_next(cache):
    with builder("half", 60) as process:
        assert process.stdout.readline() == "building\n"
        process.kill()
    folder = built_once("model", ["whole"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_file_that_a_cleaner_took_is_built_again(cache):
    (cache / "model").mkdir(parents=True)
    (cache / "model" / "left").touch()
    folder = built_once("model", ["whole"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_a_full_disk_is_reported_and_the_room_given_back(cache):
    def build(folder):
        (folder / "half").touch()
        raise OSError(28, "No space left on device")

    with pytest.raises(CotagError, match=r"No space left.*COTAG_CACHE"):
        built_once("model", ["whole"], build)
    assert not list(cache.glob("*/*"))


@pytest.mark.parametrize(
    "damaged",
    [bytes(1_000_000), b"\1" * 999_999, b"\1" * 900_000 + bytes(100_000)],
    ids=["zeroed", "truncated", "partly zeroed"],
)
def test_damaged_weights_are_built_again(cache, damaged):
    def build(folder):
        (folder / "weights").write_bytes(b"\1" * 1_000_000)

    (built_once("model", ["weights"], build) / "weights").write_bytes(damaged)
    assert (built_once("model", ["weights"], build) / "weights").read_bytes() == b"\1" * 1_000_000
    built_once("model", ["weights"], lambda _: pytest.fail("built once more"))


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_cache_of_texts_is_an_empty_one(cache, kept):
    texts, vectors = TextCache("model"), {"a": np.full(1024, 1 / 32, np.float32)}
    texts.write(vectors)
    whole = (cache / "texts.sqlite").read_bytes()
    (cache / "texts.sqlite").write_bytes(whole[:kept].ljust(len(whole), b"\0"))
    assert texts.read("a") == {}
    texts.write(vectors)
    assert texts.read("a")["a"].tolist() == vectors["a"].tolist()
