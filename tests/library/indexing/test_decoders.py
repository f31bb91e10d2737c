import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from cotag.extractors import decoders
from cotag.extractors.decoders import DecoderError, Decoders
from cotag.extractors.pictures import extractor
from tests.library.fakes import write_photo
from tests.library.indexed import colours, index
from tests.library.indexing import faults


def test_a_process_streams_reports_errors_and_is_used_again():
    received = []
    with closing(Decoders(2)) as pool:
        first = pool.run(faults.count, received.append, 3)
        with pytest.raises(DecoderError, match="integer"):
            pool.run(faults.count, received.append, "three")
        assert pool.run(faults.count, received.append, 1) == first
    assert received == [0, 1, 2, 0]
    assert not psutil.pid_exists(first)


def test_an_idle_process_is_left_to_the_next_pool():
    with closing(decoders.SpareDecoders()) as spares:
        served = set()
        for _ in range(2):
            with closing(Decoders(1, spares)) as pool:
                served.add(pool.run(faults.count, print, 0))
    (process,) = served
    assert not psutil.pid_exists(process)


def test_a_hung_process_is_replaced(monkeypatch):
    with closing(Decoders(1)) as pool:
        first = pool.run(faults.count, print, 0)
        with monkeypatch.context() as patch, pytest.raises(DecoderError, match="hung"):
            patch.setattr(decoders, "SILENCE_SECONDS", 0.2)
            pool.run(faults.hang, print)
        assert pool.run(faults.count, print, 0) != first


def test_a_crash_costs_its_own_file_only(store, media, monkeypatch):
    write_photo(media / "crash.jpg", "white")
    monkeypatch.setattr(extractor, "read_media", faults.read_or_crash)
    children = psutil.Process().children()
    (problem,) = index(store, media).problems
    assert (problem.path.name, problem.cause) == ("crash.jpg", "the decoder crashed (Killed)")
    assert list(colours(store).values()) == ["red", "green", "blue", "yellow"]
    assert psutil.Process().children() == children


def test_a_stuck_decoder_dies_with_a_script_that_has_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.append({str(Path(__file__).parents[3])!r})\n"
        "from cotag.extractors.decoders import Decoders\n"
        "from tests.library.indexing.faults import hang\n"
        "Decoders(1).run(hang, lambda pid: print(pid, flush=True))\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        decoder = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        for _ in range(300):
            if decoder.status() == psutil.STATUS_ZOMBIE:
                return
            psutil.wait_procs([decoder], timeout=0.1)
        decoder.kill()
        pytest.fail("the decoder outlived its parent")
