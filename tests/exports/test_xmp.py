"""Sidecars, read back by exiftool."""

import json
import shutil
import subprocess

import pytest

from cotag import CotagError
from cotag.exports import export
from tests.exports.fakes import FakeLibrary, photo, shots, video

LIGHTROOM = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="uuid:1" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:own="https://example.org/own/"
    xmp:Rating="4" own:Note="two&#xA;lines" {attribute}>
   <!-- a remark -->
   <dc:creator><rdf:Seq><rdf:li>Zoë</rdf:li></rdf:Seq></dc:creator>
   {subject}
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def sidecar(subject="", attribute=""):
    return LIGHTROOM.format(subject=subject, attribute=attribute)


def exiftool(path):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    command = ["exiftool", "-json", "-XMP:all", "-warning", path]
    (fields,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {name: value for name, value in fields.items() if name != "SourceFile"}


def test_a_new_sidecar_holds_the_tags_of_all_shots(tmp_path):
    file = video()
    library = FakeLibrary(
        [*shots(file, [(0, 5)]), *shots(file, [(5, 9)], ["night", "<café> & co"])]
    )
    (path,) = export(library, "xmp", tmp_path / "one.xmp")
    assert exiftool(path) == {"Subject": ["crowd", "night", "<café> & co"]}


@pytest.mark.parametrize(
    ("before", "keywords"),
    [
        (sidecar(), ["cat", "dog"]),
        (sidecar("<dc:subject><rdf:Bag/></dc:subject>"), ["cat", "dog"]),
        (
            sidecar("<dc:subject><rdf:Bag><rdf:li>Dog</rdf:li></rdf:Bag></dc:subject>"),
            ["Dog", "cat"],
        ),
        (sidecar("<dc:subject>mine</dc:subject>"), ["mine", "cat", "dog"]),
        (sidecar(attribute='dc:subject="mine"'), ["mine", "cat", "dog"]),
    ],
    ids=["none", "empty", "list", "text", "attribute"],
)
def test_an_existing_sidecar_keeps_all_it_had(before, keywords, tmp_path):
    path = tmp_path / "photo.xmp"
    path.write_text(before, "utf-8")
    path.chmod(0o640)
    had = exiftool(path)
    library = FakeLibrary([photo(folder=tmp_path, tags=["cat", "dog"])])
    for _ in range(2):
        assert export(library, "xmp", beside=True) == [path]
    assert exiftool(path) == had | {"Subject": keywords}
    assert had["Note"] == "two\nlines"
    assert all(part in path.read_text("utf-8") for part in ("a remark", "xpacket end", "own:Note"))
    assert path.stat().st_mode & 0o777 == 0o640


def test_sidecars_go_beside_the_media_only_when_asked(tmp_path):
    media, out = tmp_path / "media", tmp_path / "out"
    media.mkdir()
    (media / "b.jpg.xmp").write_text(sidecar(), "utf-8")
    items = [photo("a.jpg", media), *shots(video("a.mov", folder=media), [(0, 5)])]
    paths = export(FakeLibrary([*items, photo("b.jpg", media)]), "xmp", out)
    assert paths == [out / "a.jpg.xmp", out / "a.mov.xmp", out / "b.jpg.xmp"]
    assert [path.read_text("utf-8") for path in media.iterdir()] == [sidecar()]
    assert exiftool(paths[2]).items() >= {"Rating": 4, "Subject": "cat"}.items()


@pytest.mark.parametrize("content", [sidecar()[:200], "<notes/>", "\0\1"], ids=range(3))
def test_a_broken_sidecar_or_an_offline_file_costs_only_itself(content, tmp_path):
    (tmp_path / "a.jpg.xmp").write_text(content, "utf-8")
    library = FakeLibrary([photo(f"{name}.jpg", tmp_path, online=name != "b") for name in "abc"])
    with pytest.raises(
        CotagError, match=r"(?s)but 2.*a\.jpg\.xmp.*left as it is.*b\.jpg is offline"
    ):
        export(library, "xmp", beside=True)
    assert (tmp_path / "a.jpg.xmp").read_text("utf-8") == content
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jpg.xmp", "c.jpg.xmp"]


def test_a_sidecar_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    text = sidecar("<own:Text>&other;</own:Text>").replace("<x:xmpmeta", doctype + "<x:xmpmeta")
    (tmp_path / "photo.xmp").write_text(text, "utf-8")
    (path,) = export(FakeLibrary([photo(folder=tmp_path)]), "xmp", beside=True)
    assert "cat" in path.read_text("utf-8")
    assert "private" not in path.read_text("utf-8")
