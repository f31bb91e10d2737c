"""Ctrl-C that is never lost."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RETRY_SECONDS = 0.01


@contextmanager
def keeping_interrupts() -> Iterator[None]:
    """Raise Ctrl-C again whenever its `KeyboardInterrupt` is discarded before it leaves the block.

    Compiled modules discard any exception at some points of their import, which commands do late,
    and Python discards those raised in a finaliser or in a callback from C.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not (in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler):
        yield
        return
    ended, report = threading.Event(), sys.unraisablehook

    def retry() -> None:
        if not ended.wait(RETRY_SECONDS):
            _thread.interrupt_main()

    class Interrupt(KeyboardInterrupt):
        def __del__(self) -> None:
            if not ended.is_set():
                _thread.start_new_thread(retry, ())

    def interrupt(*_: object) -> None:
        raise Interrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = lambda lost: None if lost.exc_type is Interrupt else report(lost)
    try:
        yield
    finally:
        ended.set()
        sys.unraisablehook = report
        signal.signal(signal.SIGINT, signal.default_int_handler)
