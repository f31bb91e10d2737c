from pathlib import PureWindowsPath

import pytest

from cotag.media.companions import find_companions
from cotag.media.kinds import kind_of
from cotag.media.walk import MediaPath


@pytest.mark.parametrize(
    ("original", "other", "relation"),
    [
        ("a/DSC1.NEF", "a/dsc1.jpg", "paired"),
        ("a/IMG_2.HEIC", "a/IMG_2.MOV", "paired"),
        ("CONTENTS/VIDEO/0001AB.MXF", "CONTENTS/PROXY/0001AB.MP4", "proxies"),
        ("CONTENTS/VIDEO/0001AB.MXF", "CONTENTS/ICON/0001AB.BMP", "proxies"),
        ("day/A1.mov", "day/Proxies/A1_Proxy.mov", "proxies"),
        ("day/A1.mov", "day/sub/A1.mov", None),
        ("a/DSC1.NEF", "b/DSC1.JPG", None),
        ("a/DSC1.NEF", "a/DSC1.tif", None),
        ("a/film.mov", "a/film.mp4", None),
    ],
)
def test_companions_are_known_by_their_names_on_windows_too(original, other, relation):
    paths = [PureWindowsPath("E:/", name) for name in (original, other)]
    first, second = (MediaPath(p, p.name, kind_of(p), 9 - n, 0) for n, p in enumerate(paths))
    found = {name: pairs for name, pairs in vars(find_companions([second, first])).items() if pairs}
    assert found == ({relation: {second: first}} if relation else {})
