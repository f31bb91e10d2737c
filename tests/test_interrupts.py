import time

import pytest

from cotag.interrupts import keeping_interrupts


def test_ctrl_c_during_a_finaliser_is_raised_after_it():
    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), keeping_interrupts():
        Interrupted()
        for _ in range(1000):
            time.sleep(0.01)
