"""Ctrl-C that is never lost."""

import _thread
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RETRY_SECONDS = 0.01


@contextmanager
def keeping_interrupts() -> Iterator[None]:
    """Raise again a `KeyboardInterrupt` that Python had to drop.

    Python drops an exception that is raised in a finaliser or in a callback from C. Importing a
    module runs the one, and threadpoolctl's search for BLAS the other.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    outer = sys.unraisablehook

    def retry(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(RETRY_SECONDS, _thread.interrupt_main).start()
        else:
            outer(dropped)

    sys.unraisablehook = retry
    try:
        yield
    finally:
        sys.unraisablehook = outer
