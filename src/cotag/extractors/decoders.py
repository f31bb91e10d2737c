"""Processes that run decoding functions, so that one that crashes or hangs costs one file.

They are started as this module, not through multiprocessing, which would import the user's
script again and which a Dask worker may not use.
"""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, cast

SILENCE_SECONDS = 60
# Without this, glibc lets an idle decoder keep the memory of the largest frames it has seen.
FREE_FRAMES = {"MALLOC_MMAP_THRESHOLD_": "2000000"}
# Each decoder has its core; idle threads of the linear algebra library would spin on the others.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}

P = ParamSpec("P")
R = TypeVar("R")
Send = Callable[[Any], None]


class DecoderError(Exception):
    """The function failed, or its process crashed or hung."""

    def cause(self, path: os.PathLike[str]) -> str:
        """The message, less the path of the file that it is about."""
        return str(self).removeprefix(os.fspath(path)).lstrip(":, ")


class SpareDecoders:
    """Idle processes that one `Decoders` leaves to the next, since starting one takes a while."""

    def __init__(self) -> None:
        self.idle: list[_Decoder] = []

    def close(self) -> None:
        """End those that nobody has taken."""
        while self.idle:
            self.idle.pop().end()


class Decoders:
    """Up to `count` processes, each taken from `spares` or started when it is first needed."""

    def __init__(self, count: int, spares: SpareDecoders | None = None) -> None:
        self._spares = spares
        self._turns = threading.Semaphore(count)
        self._lock = threading.Lock()
        self._idle: list[_Decoder] = []
        self._all: set[_Decoder] = set()
        self._closed = False

    def warm_up(self, module: str) -> None:
        """Start a process that imports a module, without waiting for it."""
        decoder = _Decoder(module)
        with self._lock:
            self._all.add(decoder)
            self._idle.append(decoder)

    def run(
        self,
        function: Callable[Concatenate[Send, P], R],
        receive: Send,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        """Call `function(send, ...)` in a decoder, and `receive` here with all that it sends.

        A function that sends nothing for `SILENCE_SECONDS` counts as hung.
        """
        with self._turns:
            decoder = self._take()
            try:
                kind, value = decoder.call((function, args, kwargs), receive)
            except BaseException:
                self._discard(decoder)
                raise
            with self._lock:
                self._idle.append(decoder)
        if kind == "error":
            raise DecoderError(value)
        return cast(R, value)

    def close(self) -> None:
        """End the calls in progress, and all the processes but those that become spares."""
        with self._lock:
            self._closed = True
            busy, idle, self._idle = self._all.difference(self._idle), self._idle, []
            self._all -= set(idle)
        for decoder in busy:
            decoder.process.kill()
        spares = self._spares or SpareDecoders()
        spares.idle += idle
        if not self._spares:
            spares.close()

    def _take(self) -> "_Decoder":
        with self._lock:
            if self._closed:
                raise CancelledError
            idle = self._idle or (self._spares and self._spares.idle)
            decoder = idle.pop() if idle else _Decoder()
            self._all.add(decoder)
            return decoder

    def _discard(self, decoder: "_Decoder") -> None:
        with self._lock:
            self._all.discard(decoder)
        decoder.end()


class _Decoder:
    def __init__(self, *modules: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | FREE_FRAMES
            | ONE_THREAD
            | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the parent alone, which then ends its decoders.
            process_group=0,
        )

    def end(self) -> None:
        # Leaving the block closes the pipes and waits for the process.
        with suppress(BrokenPipeError), self.process:
            self.process.kill()

    def call(self, request: object, receive: Send) -> tuple[str, Any]:
        # If the process is dead, reading its answer says so.
        with suppress(BrokenPipeError):
            _write(cast(IO[bytes], self.process.stdin), request)
        while (message := self._read())[0] == "sent":
            receive(message[1])
        return message

    def _read(self) -> tuple[str, Any]:
        watchdog = threading.Timer(SILENCE_SECONDS, self._give_up)
        self._hung = False
        watchdog.start()
        try:
            return cast(tuple[str, Any], pickle.load(cast(IO[bytes], self.process.stdout)))
        except (EOFError, pickle.UnpicklingError):
            code = self.process.wait()
            if self._hung:
                raise DecoderError(f"the decoder hung for {SILENCE_SECONDS} s") from None
            reason = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise DecoderError(f"the decoder crashed ({reason})") from None
        finally:
            watchdog.cancel()

    def _give_up(self) -> None:
        self._hung = True
        self.process.kill()


def _write(pipe: IO[bytes], message: object) -> None:
    # One write, so that the messages of two threads do not mingle.
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    questions, requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), queue.SimpleQueue[Any]()
    # Native decoders print warnings, which would garble the answers and the progress bars. On
    # Windows, loading a library can hang while another thread waits on standard input.
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    # Windows has no such groups, and sends Ctrl-C to every process of the console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def listen() -> None:
        # The pipe closes when the parent dies, even while the main thread is stuck.
        try:
            while True:
                requests.put(pickle.load(questions))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    while True:
        function, args, kwargs = requests.get()
        try:
            result = function(lambda value: _write(answers, ("sent", value)), *args, **kwargs)
            _write(answers, ("result", result))
        except Exception as error:
            _write(
                answers, ("error", getattr(error, "strerror", None) or str(error) or repr(error))
            )


if __name__ == "__main__":
    _serve()
