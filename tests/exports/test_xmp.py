"""Sidecars, read back by exiftool and by cotag."""

import shutil

import pytest
from lxml import etree

from cotag import CotagError
from cotag.exports import export
from cotag.metadata.reading import read_metadata
from tests.exports.fakes import FakeLibrary, photo, shots, video
from tests.metadata.writing import exiftool, picture, xmp_of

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


def tag(media, tags=("cat",), **options):
    """Export some tags beside a photo, and return the sidecars."""
    if not media.exists():
        picture(media)
    return export(
        FakeLibrary([photo(media.name, media.parent, tags)]), "xmp", beside=True, **options
    )


def users_keywords(media):
    return sorted(keyword.name for keyword in read_metadata(media).keywords)


def test_a_new_sidecar_holds_the_tags_of_all_shots(tmp_path):
    file = video(online=False)
    items = [*shots(file, [(0, 5), (5, 9)])[:1], *shots(file, [(0, 5), (5, 9)], ["<é> & co"])[1:]]
    (path,) = export(FakeLibrary(items), "xmp", tmp_path / "one.xmp", query="co", top=1)
    tags = ["crowd", "night", "<é> & co"]
    assert xmp_of(path) == {
        "Subject": tags,
        "HierarchicalSubject": [f"cotag|{tag}" for tag in tags],
        "TagsList": [f"cotag/{tag}" for tag in tags],
    }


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
    path, media = tmp_path / "photo.xmp", tmp_path / "photo.jpg"
    path.write_text(before, "utf-8")
    path.chmod(0o640)
    had = xmp_of(path)
    for _ in range(2):
        assert tag(media, ["cat", "dog"]) == [path]
    users = [word for word in keywords if word not in ("cat", "dog")]
    assert xmp_of(path) == had | {
        "Subject": keywords,
        "HierarchicalSubject": [*users, "cotag|cat", "cotag|dog"],
        "TagsList": [*users, "cotag/cat", "cotag/dog"],
    }
    assert users_keywords(media) == users
    assert had["Note"] == "two\nlines"
    assert all(part in path.read_text("utf-8") for part in ("a remark", "xpacket end", "own:Note"))
    assert path.stat().st_mode & 0o777 == 0o640
    assert tag(media, remove=True) == [path]
    assert xmp_of(path) == {name: value for name, value in had.items() if value != ""}
    assert "cotag" not in path.read_text("utf-8")


def test_a_new_sidecar_starts_from_the_file_and_follows_it(tmp_path):
    tags = ("-XMP:Rating=4", "-XMP:Label=Red", "-IPTC:Keywords=Holiday", "-EXIF:Copyright=Zoë")
    media = picture(tmp_path / "a.jpg", *tags)
    (path,) = tag(media)
    expected = {"Rating": 4, "Label": "Red", "Rights": "Zoë", "Subject": ["Holiday", "cat"]}
    assert xmp_of(path).items() >= (expected | {"TagsList": ["Holiday", "cotag/cat"]}).items()
    exiftool(media, "-IPTC:Keywords=Work")
    assert users_keywords(media) == ["Work"]
    assert xmp_of(*tag(media))["Subject"] == ["Work", "cat"]
    assert tag(media, remove=True) == [path]
    assert list(tmp_path.iterdir()) == [media]


def test_new_lists_in_a_sidecar_do_not_hide_the_files_keywords(tmp_path):
    media = picture(tmp_path / "a.jpg", "-HierarchicalSubject=Places|Kitchen")
    (tmp_path / "a.xmp").write_text(sidecar(), "utf-8")
    assert xmp_of(*tag(media))["TagsList"] == ["Places/Kitchen", "cotag/cat"]


def test_a_later_export_withdraws_cotags_tags_and_not_the_users(tmp_path):
    media = tmp_path / "a.jpg"
    (path,) = tag(media, ["cat", "dog", "leopard"])
    exiftool(path, "-XMP-dc:Subject+=Mine", "-XMP-digiKam:TagsList+=Pets/dog", "-Rating=5")
    assert users_keywords(media) == ["Mine", "dog"]
    after = xmp_of(*tag(media, ["cat"]))
    assert (after["Subject"], after["Rating"]) == (["dog", "Mine", "cat"], 5)
    assert after["HierarchicalSubject"] == ["Pets|dog", "Mine", "cotag|cat"]


def test_a_tag_that_the_user_adds_too_is_the_users(tmp_path):
    exiftool(*tag(tmp_path / "a.jpg", ["cat", "dog"]), "-XMP-dc:Subject+=cat")
    assert xmp_of(*tag(tmp_path / "a.jpg", remove=True))["Subject"] == "cat"


def test_tags_stay_cotags_when_a_catalogue_saves_them_into_the_file(tmp_path):
    tags = ["-HierarchicalSubject=cotag|cat", "-HierarchicalSubject=Holiday"]
    tags += [f"-{field}={word}" for field in ("Subject", "Keywords") for word in ("cat", "cotag")]
    assert users_keywords(picture(tmp_path / "a.jpg", *tags)) == ["Holiday"]


def as_first_released(text, tags):
    """A sidecar after an export of cotag 0.1."""
    rdf, dc = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}", "http://purl.org/dc/elements/1.1/"
    empty = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{rdf[1:-1]}"/></x:xmpmeta>'
    tree = etree.fromstring((text or empty).encode()).getroottree()
    if (bag := tree.find(f".//{{{dc}}}subject/*")) is None:
        root, about = tree.find(f"{rdf}RDF"), {f"{rdf}about": ""}
        description = etree.SubElement(root, f"{rdf}Description", about, nsmap={"dc": dc})
        bag = etree.SubElement(etree.SubElement(description, f"{{{dc}}}subject"), f"{rdf}Bag")
    for tag in tags:
        etree.SubElement(bag, f"{rdf}li").text = tag
    return etree.tostring(tree, encoding="utf-8") + b"\n"


@pytest.mark.parametrize(
    ("before", "users"),
    [
        ("", []),
        (sidecar(), []),
        (sidecar("<dc:subject>\n<rdf:Bag/>\n</dc:subject>"), []),
        (sidecar("<dc:subject><rdf:Bag>\n<rdf:li>dog</rdf:li>\n</rdf:Bag></dc:subject>"), ["dog"]),
    ],
    ids=["new", "no keywords", "empty list", "list"],
)
def test_the_first_releases_tags_are_known_by_their_layout(before, users, tmp_path):
    media = picture(tmp_path / "a.jpg")
    (tmp_path / "a.jpg.xmp").write_bytes(as_first_released(before, ["leopard", "cat"]))
    assert users_keywords(media) == users
    assert xmp_of(*tag(media, ["cat", "sofa"]))["Subject"] == [*users, "cat", "sofa"]


def test_a_dry_run_says_what_would_change_and_writes_nothing(tmp_path):
    media, notes = tmp_path / "a.jpg", []
    (path,) = tag(media, ["cat", "dog"])
    before = path.read_bytes()
    assert tag(media, ["cat", "dog"], dry_run=True) == []
    assert tag(media, ["cat", "sofa"], dry_run=True, notify=notes.append) == [path]
    assert tag(media, remove=True, dry_run=True, notify=notes.append) == [path]
    assert notes == [f"{path}: +sofa, -dog", f"{path}: -cat, -dog"]
    export(FakeLibrary([photo("a.jpg", tmp_path)]), "xmp", tmp_path / "out", dry_run=True)
    assert (path.read_bytes(), len(list(tmp_path.iterdir()))) == (before, 2)


def test_another_files_sidecar_is_left_alone(data, tmp_path):
    folder = shutil.copytree(data / "faults/sidecars", tmp_path / "media")
    before = (folder / "IMG_1.xmp").read_bytes()
    clip = FakeLibrary(shots(video("IMG_1.MOV", folder=folder), [(0, 5)]))
    assert export(clip, "xmp", beside=True) == [folder / "IMG_1.MOV.xmp"]
    assert (folder / "IMG_1.xmp").read_bytes() == before
    assert tag(folder / "IMG_1.JPG") == [folder / "IMG_1.xmp"]
    assert xmp_of(*tag(folder / "tree.jpg"))["TagsList"] == ["Places/Kitchen", "cotag/cat"]


def test_a_changed_file_and_another_programs_library_are_skipped_and_named(tmp_path):
    bundle, notes = tmp_path / "Photos Library.photoslibrary" / "originals", []
    bundle.mkdir(parents=True)
    picture(bundle / "b.jpg")
    inside = photo("b.jpg", bundle, id="Photos Library.photoslibrary/originals/b.jpg")
    library = FakeLibrary([photo("a.jpg", tmp_path, changed=True), inside])
    assert export(library, "xmp", beside=True, notify=notes.append) == []
    assert "a.jpg: it changed" in notes[0]
    assert "b.jpg: Photos Library.photoslibrary is another program's" in notes[1]
    for format in ("xmp", "json"):
        with pytest.raises(CotagError, match="another program's library"):
            export(library, format, bundle / "out")
    assert len(export(library, "xmp", tmp_path / "out")) == 1
    assert list(bundle.iterdir()) == [bundle / "b.jpg"]


def test_sidecars_go_beside_the_media_only_when_asked(tmp_path):
    media, out = tmp_path / "media", tmp_path / "out"
    media.mkdir()
    (media / "b.jpg.xmp").write_text(sidecar(), "utf-8")
    items = [photo("a.jpg", media), *shots(video("a.mov", folder=media), [(0, 5)])]
    paths = export(FakeLibrary([*items, photo("b.jpg", media)]), "xmp", out)
    assert paths == [out / "a.jpg.xmp", out / "a.mov.xmp", out / "b.jpg.xmp"]
    assert [path.read_text("utf-8") for path in media.iterdir()] == [sidecar()]
    assert xmp_of(paths[2]).items() >= {"Rating": 4, "Subject": "cat"}.items()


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
