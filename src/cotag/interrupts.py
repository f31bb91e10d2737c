"""Ctrl-C that is never lost."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

RETRY_SECONDS = 0.01


@contextmanager
def keeping_interrupts() -> Iterator[None]:
    """Make Ctrl-C leave the block as a `KeyboardInterrupt`, whatever code it strikes.

    Commands import late, and an import may discard the exception or turn it into another. Python
    also discards those raised in a finaliser or in a callback from C.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.getsignal(signal.SIGINT) if in_main_thread else None
    own = _Handler().installed() if handler is signal.default_int_handler else nullcontext(handler)
    with own as handler:
        try:
            yield
        except Exception as error:
            if isinstance(handler, _Handler) and handler.received:
                raise KeyboardInterrupt from error
            raise


class _Handler:
    """Raises Ctrl-C, and again whenever the exception is discarded."""

    def __init__(self) -> None:
        self.received, self._ended = False, threading.Event()

    def __call__(self, *_: object) -> None:
        self.received = True
        raise _Interrupt(self._ended)

    @contextmanager
    def installed(self) -> Iterator["_Handler"]:
        report = sys.unraisablehook
        signal.signal(signal.SIGINT, self)
        sys.unraisablehook = lambda lost: None if lost.exc_type is _Interrupt else report(lost)
        try:
            yield self
        finally:
            self._ended.set()
            sys.unraisablehook = report
            signal.signal(signal.SIGINT, signal.default_int_handler)


class _Interrupt(KeyboardInterrupt):
    def __init__(self, ended: threading.Event) -> None:
        super().__init__()
        self._ended = ended

    def __del__(self) -> None:
        if not self._ended.is_set():
            _thread.start_new_thread(_retry, (self._ended,))


def _retry(ended: threading.Event) -> None:
    if not ended.wait(RETRY_SECONDS):
        _thread.interrupt_main()
