import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest

from cotag.errors import CotagError
from cotag.library.indexing import cluster
from cotag.library.indexing.extraction import Stage
from cotag.library.store.database import Store
from tests.library.fakes import ColourDetector, write_photo
from tests.library.indexed import contents, index, query
from tests.library.indexing.faults import Gated, Pids
from tests.media.clips import write_shots

distributed = pytest.importorskip("distributed")


@pytest.fixture
def dask(tmp_path):
    """Start `dask scheduler` or `dask worker` on loopback."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as processes:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
            process = processes.enter_context(
                subprocess.Popen(command, env=environment, cwd=tmp_path)
            )
            processes.callback(process.kill)
            return process

        yield start


def test_a_cluster_that_loses_a_worker_writes_the_library_of_one_machine(
    dask, store, media, decoded
):
    for number in range(20):
        write_photo(media / f"{number}.png", "red blue", number)
    (media / "broken.jpg").write_text("no picture")
    gate, address_file = media.with_name("gate"), media.with_name("scheduler.json")
    gate.mkdir()
    scheduler = dask("scheduler", "--port", 0, "--scheduler-file", address_file)
    workers = [
        dask("worker", "--scheduler-file", address_file, "--no-nanny", "--nthreads", 1)
        for _ in range(2)
    ]
    while not (address_file.exists() and address_file.read_text()):
        assert scheduler.poll() is None
        time.sleep(0.05)
    address = json.loads(address_file.read_text())["address"]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)

    def kill_a_busy_worker(*_):
        # The photos share a task, which either worker may get.
        busy = [worker for worker in workers if (gate / str(worker.pid)).exists()]
        if busy and not (gate / "open").exists():
            workers.sort(key=lambda worker: worker is not busy[0])
            workers[0].kill()
            (gate / "open").touch()

    index(store, media, model=Gated(gate=gate), scheduler=address, progress=kill_a_busy_worker)
    assert workers[0].wait(60) == -9
    with closing(Store(media.with_name("alone"), create=True)) as alone:
        index(alone, media)
        assert contents(store) == contents(alone)

    before = contents(store)
    with pytest.raises(CotagError, match=r"scheduler .* is gone"):
        progress = lambda stage, *_: stage != cluster.WAITING and scheduler.kill()  # noqa: E731
        index(store, media, model=ColourDetector(1), scheduler=address, progress=progress)
    assert contents(store) == before


def test_no_scheduler_is_a_message(store, media, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent, pytest.raises(CotagError, match="no Dask scheduler answers"):
        silent.bind(("127.0.0.1", 0))
        index(store, media, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_one_long_video_is_shared_among_the_workers(store, media, monkeypatch):
    monkeypatch.setattr(cluster, "DIVIDED_BYTES", 0)
    write_shots(media / "long.mp4", [400, 400, 400], size=(96, 64), rate=5)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers,
        distributed.Client(workers, set_as_default=False) as client,
        distributed.get_task_stream(client) as tasks,
    ):
        report = index(store, media / "long.mp4", scheduler=workers.scheduler_address)
    assert len({task["key"] for task in tasks.data if "analyse_stretch" in task["key"]}) == 2
    shots = query(store, "SELECT shot, min(start), max(end) FROM items GROUP BY shot")
    assert (report.indexed, shots) == (1, [(0, 0, 80), (1, 80, 160), (2, 160, 240)])


def test_a_costly_extractor_runs_on_the_workers(store, media):
    index(store, media)
    found = []
    stage = Stage("Timing", Pids(), lambda _, __, pid: found.append(pid), lambda *_: None, True)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as running:
        address = running.scheduler_address
        report = index(store, media, model=None, scheduler=address, stages=[stage])
        (worker,) = running.workers.values()
        assert (report.extracted, found) == ({"pids": 1}, ["halfway", worker.pid])
