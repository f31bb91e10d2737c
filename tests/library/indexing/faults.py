"""What tests run in other processes."""

import os
import signal
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from cotag.extractors.pictures import reading
from cotag.extractors.protocol import Checkpoint
from tests.library.fakes import ColourDetector


@dataclass(frozen=True)
class Gated(ColourDetector):
    """Leaves its process id in a folder, and waits until a file "open" lies there."""

    gate: Path = Path()

    def embed(self, pictures):
        while pictures[0].any() and not (self.gate / "open").exists():
            (self.gate / str(os.getpid())).touch()
            time.sleep(0.02)
        return super().embed(pictures)


def count(send, end):
    for number in range(end):
        print("noise on standard output", flush=True)
        send(number)
    return os.getpid()


def hang(send):
    send(os.getpid())
    threading.Event().wait()


def read_or_crash(send, media, *arguments):
    if "crash" in media.name:
        os.kill(os.getpid(), signal.SIGKILL)
    return reading.read_media(send, media, *arguments)


class Slow(ColourDetector):
    def embed(self, pictures):
        time.sleep(0.5)
        return super().embed(pictures)


@dataclass(frozen=True)
class Pids:
    """An extractor that names the process which started its own."""

    name, version, kinds = "pids", 1, ("video",)

    def processes(self, cores):
        return 1

    def prepare(self):
        pass

    def stamps(self, files):
        return [""] * len(files)

    def extract(self, file, report):
        report(Checkpoint(0.5, "halfway", 2))
        return os.getppid()
