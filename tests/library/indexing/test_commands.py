import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from cotag import CotagError, register_model
from cotag.cli.app import app
from tests.library.fakes import ColourDetector, write_photo
from tests.library.indexed import colours


@pytest.fixture
def cotag(decoded):
    with register_model(None, lambda device: ColourDetector()):
        yield lambda *arguments: CliRunner().invoke(
            app, [*map(str, arguments)], catch_exceptions=False
        )


def test_index_info_relink_and_remove(cotag, media):
    (media / "notes.txt").touch()
    (media / "bad\x1b[2J.jpg").touch()
    first = cotag("index", media)
    assert first.stdout == "3 indexed (4 items), 0 unchanged, 0 moved or copied, 1 failed\n"
    assert "bad\\x1b[2J.jpg: the file is empty" in first.stderr
    assert "unsupported: 1 .txt" in first.stderr
    assert "3 unchanged" in cotag("index", media).stdout

    new = media.rename(media.with_name("new"))
    shown = cotag("info").stdout
    assert f"Offline   3 in {media}" in shown
    assert "bad\\x1b[2J.jpg: the file is empty" in shown
    assert cotag("relink", media, new).stdout == "3 relinked\n"
    assert cotag("remove", new / "trip").stdout == "2 removed\n"
    info = json.loads(cotag("info", "--json").stdout)
    assert (info["items"], info["offline"], info["problems"]) == (1, {}, [])


def test_a_run_with_nothing_to_show_for_it_fails(cotag, tmp_path):
    (tmp_path / "empty.mp4").touch()
    with pytest.raises(CotagError, match="no video or photo"):
        cotag("index", tmp_path)


@pytest.mark.parametrize("command", [["info"], ["remove", "a"], ["relink", "a", "b"]])
def test_only_index_makes_a_library(cli, tmp_path, command):
    assert "holds no library" in cli(*command, "--library", tmp_path / "none", fails=True).stderr
    assert not (tmp_path / "none").exists()


def test_ctrl_c_keeps_what_is_done(store, tmp_path):
    for number in range(200):
        write_photo(tmp_path / f"media/{number}.png", "red", number)
    script = (
        "import cotag.cli.app, tests.library.indexing.faults as faults;"
        "cotag.register_model(None, lambda device: faults.Slow()); cotag.cli.app.main()"
    )
    command = [sys.executable, "-c", script, "index", tmp_path / "media", "--library", store.folder]
    with subprocess.Popen(
        command,
        cwd=Path(__file__).parents[3],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (done := colours(store)) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        messages = process.stderr.read()
    assert process.returncode == 130
    assert "Stopped" in messages and "Traceback" not in messages
    assert 0 < len(done) <= len(colours(store)) < 200


def test_a_mistyped_path_makes_no_library(cotag, tmp_path):
    with pytest.raises(CotagError, match="does not exist"):
        cotag("index", tmp_path / "typo", "--library", tmp_path / "library")
    assert not (tmp_path / "library").exists()


def test_a_failed_run_leaves_the_lexicon(cotag, media, tmp_path):
    cotag("index", media)
    before = cotag("info").stdout
    (tmp_path / "lexicon.txt").write_text("red\n")
    (tmp_path / "nothing").mkdir()
    with pytest.raises(CotagError, match="no video or photo"):
        cotag("index", tmp_path / "nothing", "--lexicon", tmp_path / "lexicon.txt")
    assert cotag("info").stdout == before


def test_an_empty_path_does_not_remove_the_current_folder(cotag, media, monkeypatch):
    cotag("index", media)
    monkeypatch.chdir(media)
    with pytest.raises(CotagError, match="path is empty"):
        cotag("remove", "")
    assert cotag("remove", ".").stdout == "3 removed\n"
