import signal
import time
from contextlib import suppress

import pytest

from cotag.interrupts import keeping_interrupts


class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)


def careless_import():
    with suppress(BaseException):
        signal.raise_signal(signal.SIGINT)


def failing_import():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt as interrupt:
        raise ImportError("initialization failed") from interrupt


@pytest.mark.parametrize("discard", [Finalised, careless_import, failing_import])
def test_a_discarded_or_replaced_ctrl_c_is_raised_again(discard):
    # A test run in the background inherits a handler that ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), keeping_interrupts():
        discard()
        for _ in range(1000):
            time.sleep(0.01)
    assert signal.signal(signal.SIGINT, inherited) is signal.default_int_handler
