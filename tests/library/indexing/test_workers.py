import threading
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag.extractors.pictures.extractor import _Budget
from cotag.library.indexing import workers
from cotag.library.indexing.workers import analyse_in_order


@given(st.lists(st.integers(0, 9), max_size=30), st.data())
def test_outcomes_are_delivered_in_order_whichever_finishes_first(files, data):
    unfinished, delivered = [], []

    def submit(media, on_share):
        unfinished.append((Future(), -media))
        assert len(unfinished) <= 4
        return unfinished[-1][0]

    def deliver(outcomes):
        delivered.extend(outcomes)
        if unfinished:
            future, outcome = unfinished.pop(data.draw(st.integers(0, len(unfinished) - 1)))
            future.set_result(outcome)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "TICK_SECONDS", 0)
        patch.setattr(workers, "MIN_WINDOW", 4)
        analyse_in_order(SimpleNamespace(width=1, submit=submit), files, None, deliver)
    assert delivered == [(media, -media) for media in files]


def test_ctrl_c_delivers_what_finished_behind_a_slow_file():
    futures, delivered = {"slow": Future(), "quick": Future()}, []
    futures["quick"].set_result("done")

    def deliver(outcomes):
        delivered.append(outcomes)
        if len(delivered) == 1:
            raise KeyboardInterrupt

    pool = SimpleNamespace(width=1, submit=lambda media, _: futures[media])
    with pytest.raises(KeyboardInterrupt):
        analyse_in_order(pool, futures, None, deliver)
    assert delivered == [[], [("quick", "done")]]


def test_the_memory_budget_is_kept_and_an_oversized_file_runs_alone():
    budget, held, seen = _Budget(10), [], []

    def hold(amount):
        with budget.holding(amount):
            held.append(amount)
            threading.Event().wait(0.002)
            seen.append(held.copy())
            held.remove(amount)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(hold, [4, 25, 3, 7, 1, 6] * 5))
    assert all(amounts == [25] or sum(amounts) <= 10 for amounts in seen)
