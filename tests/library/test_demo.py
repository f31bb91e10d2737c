import json
import os
import re
import shlex
from pathlib import Path

from cotag.detectors.zero_shot.photos import bundled_photos
from cotag.library import demo
from cotag.media.shots.boundaries import find_shots


def test_the_clip_has_a_shot_for_each_photo(tmp_path, monkeypatch):
    monkeypatch.setenv("COTAG_CACHE", str(tmp_path))
    starts = [shot.start for shot in find_shots(demo.make_clip())]
    assert starts == [n * demo.SECONDS_PER_PHOTO for n in range(len(bundled_photos()))]


def test_the_demo_finds_the_rocket_and_its_advice_works(cli, tmp_path):
    result = cli("demo", "--library", tmp_path / "my demo")
    assert re.search(r"4- 6 s  cat +.*cat", result.stdout)
    assert re.search(r"24-26 s  rocket +\S+  24-26 s  rocket", result.stdout)
    assert re.search(r'"a steam train"\n.*\n.* no hit', result.stdout)

    assert re.search(r'24-26 s  rocket +"Launch of DSCOVR"', result.stdout)

    advice = shlex.split(next(line for line in result.stderr.splitlines() if " search " in line))
    [best, *_] = json.loads(cli(*advice[advice.index("search") :], "--json").stdout)
    assert bundled_photos()[round(best["start"] / demo.SECONDS_PER_PHOTO)].stem == "coins"


def test_the_demo_leaves_the_users_library_alone(cli):
    assert "rocket" in cli("demo").stdout
    assert not Path(os.environ["COTAG_LIBRARY"]).exists()
