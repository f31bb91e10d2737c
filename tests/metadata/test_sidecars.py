import pytest

from cotag.metadata.sidecars import SidecarFinder
from tests.metadata.writing import exiftool

LONG = "A rather long name for a photo of the harbour at dusk.jpg"


def owners(folder, names, sidecar):
    for name in (*names, sidecar):
        (folder / name).touch()
    finder = SidecarFinder()
    return [name for name in names if folder / sidecar in finder.all_of(folder / name)]


@pytest.mark.parametrize(
    ("names", "sidecar", "expected"),
    [
        (["a.jpg", "a.mov"], "a.mov.xmp", ["a.mov"]),
        (["a.mov", "a.srt"], "A.XMP", ["a.mov"]),
        (["a.JPG", "a.MOV"], "a.xmp", ["a.JPG"]),
        (["a.jpg", "a.CR2"], "a.xmp", ["a.CR2"]),
        (["a.jpg", "a.png"], "a.xmp", []),
        (["a.jpg", "a.jpg.png"], "a.jpg.xmp", ["a.jpg"]),
        (["a.jpg", "a-edited.jpg", "a(1).jpg"], "a.jpg.json", ["a.jpg", "a-edited.jpg"]),
        (["a.jpg", "a(1).jpg"], "a.jpg.supplemental-metadata(1).json", ["a(1).jpg"]),
        ([LONG], LONG[:46] + ".json", [LONG]),
        (["MVI_1.AVI", "MVI_1.JPG"], "MVI_1.THM", ["MVI_1.AVI"]),
    ],
)
def test_a_sidecar_belongs_to_its_file(names, sidecar, expected, tmp_path):
    assert owners(tmp_path, names, sidecar) == expected


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("-SidecarForExtension=MOV", ["a.mov"]), ("-XMP-crs:RawFileName=a.NEF", [])],
)
def test_a_sidecar_that_names_its_file_belongs_to_no_other(tag, expected, tmp_path):
    exiftool(tmp_path / "a.xmp", tag)
    assert owners(tmp_path, ["a.jpg", "a.mov"], "a.xmp") == expected
