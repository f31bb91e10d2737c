from contextlib import closing

import pytest

from cotag.extractors.decoders import Decoders
from cotag.library.store.database import Store
from tests.library.fakes import write_photo, write_video
from tests.library.indexed import run_here


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "library", create=True)) as opened:
        yield opened


@pytest.fixture
def media(tmp_path):
    """A folder of two photos and a video of two shots."""
    write_photo(tmp_path / "media/a.jpg", "red")
    write_photo(tmp_path / "media/trip/b.png", "green")
    write_video(tmp_path / "media/trip/c.mp4", ["blue", "yellow"])
    return tmp_path / "media"


@pytest.fixture
def decoded(monkeypatch):
    """Decode in this process, which spares starting others, and list the files that are read."""
    names = []

    def run(self, function, receive, *arguments):
        if function.__name__ == "read_media":
            names.append(arguments[0].name)
        return run_here(self, function, receive, *arguments)

    monkeypatch.setattr(Decoders, "run", run)
    monkeypatch.setattr(Decoders, "warm_up", lambda *_: None)
    return names
