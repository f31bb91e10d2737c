import subprocess
import sys

import pytest

from cotag import CotagError
from cotag.detectors.zero_shot.cache import built_once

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
