"""What files say of themselves, in a library: filters, labels and changed sidecars."""

import os
import shutil
from datetime import date

import pytest

from cotag import CotagError, Filters, Library
from cotag.exports import export
from tests.library.fakes import COLOURS, ColourDetector, write_photo, write_video
from tests.metadata.writing import exiftool

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" {fields}>
 <dc:subject><rdf:Bag>{keywords}
 </rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
PARIS = 'exif:GPSLatitude="48,51.5N" exif:GPSLongitude="2,17.6E"'
NEW_YORK = 'exif:GPSLatitude="40,45.5N" exif:GPSLongitude="73,59.1W"'


def write_sidecar(path, *keywords, fields=""):
    entries = "".join(f"\n<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    path.write_text(SIDECAR.format(fields=fields, keywords=entries), "utf-8")


@pytest.fixture(scope="module")
def catalogued(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogued")
    (folder / "lexicon.txt").write_text("\n".join(COLOURS))
    for seed, name in enumerate(("paris", "york", "film", "plain")):
        write_photo(folder / "media" / f"{name}.png", "red", seed)
    write_video(folder / "media/cut.mp4", ["green", "blue"])
    fields = {
        "paris.png": f'{PARIS} xmp:Rating="5" xmp:CreateDate="2016-12-31T23:00" tiff:Model="EOS R"',
        "york.png": f'{NEW_YORK} xmp:Rating="2" xmp:CreateDate="2017-01-01" tiff:Model="EOS R5"',
        "film.png": 'xmp:CreateDate="1965"',
        "cut.mp4": "",
    }
    for name, stated in fields.items():
        keywords = ("Purple", "Holiday") if name in ("paris.png", "cut.mp4") else ()
        write_sidecar(folder / "media" / f"{name}.xmp", *keywords, fields=stated)
    return folder


def indexed(folder):
    library = Library(folder / "library")
    library.index(folder / "media", lexicon=folder / "lexicon.txt", model=ColourDetector())
    return library


@pytest.fixture(scope="module")
def library(catalogued):
    with indexed(catalogued) as library:
        yield library


@pytest.fixture
def media(catalogued, tmp_path):
    shutil.copy(catalogued / "lexicon.txt", tmp_path)
    return shutil.copytree(catalogued / "media", tmp_path / "media")


def labels(library):
    return sorted(library.label_table().select("id", "concept", "label").rows())


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"since": "2016"}, "paris york"), ({"until": "2016"}, "film paris"),
        ({"since": "2016-12", "until": date(2016, 12, 31)}, "paris"),
        ({"until": "1965-01"}, "film"),
        ({"min_rating": 2}, "paris york"), ({"min_rating": 3}, "paris"),
        ({"camera": "eos"}, "paris york"), ({"camera": "EOS R"}, "paris"),
        ({"place": "ile-de-france"}, "paris"), ({"place": "New York, United States"}, "york"),
        ({"place": "York"}, ""), ({"place": "Paris, Texas"}, ""),
    ],
)  # fmt: skip
def test_filters_need_no_query(library, filters, found):
    hits = library.search(filters=Filters(**filters))
    assert sorted(hit.path.stem for hit in hits) == found.split()


def test_undated_files_are_counted(library, cli):
    assert library.undated(Filters(since="2016")) == 2
    assert library.undated(Filters(until="2016", kind="video")) == 1
    assert library.undated(Filters(kind="video")) == 0
    answer = cli("search", "--library", library.folder, "--since", 2017)
    assert [line.split()[1] for line in answer.stdout.splitlines()] == ["york.png"]
    assert "2 files have no date" in answer.stderr
    with pytest.raises(CotagError, match="not a date"):
        Filters(since="14/07/2016")


def test_the_filters_values_are_listed(library, catalogued):
    facets = library.facets()
    assert facets.folders == {catalogued / "media": 5}
    assert facets.cameras == {"EOS R": 1, "EOS R5": 1}
    assert (facets.first_date, facets.last_date, facets.undated) == ("1965", "2017-01-01", 2)
    assert [len(library.search(filters=Filters(place=place))) for place in facets.places] == [1, 1]
    metadata = library.metadata(library.item("paris.png").file.number)
    assert (metadata.rating, metadata.place.town) == (5, "Paris")


def test_a_keyword_is_a_yes_until_it_goes_or_the_user_says_otherwise(media, tmp_path):
    with indexed(tmp_path) as library:
        # A video's keyword does not say which of its shots shows the thing.
        assert labels(library) == [("paris.png", "purple", 1)]
        with pytest.raises(CotagError):
            library.undo()
        library.judge("york.png", "cyan", False)
        write_sidecar(media / "york.png.xmp", "cyan", "White")
        (media / "paris.png.xmp").unlink()
        assert library.index(media).extracted["metadata"] == 2
        assert labels(library) == [("york.png", "cyan", 0), ("york.png", "white", 1)]
        assert "metadata" not in library.index(media).extracted
        library.remove(media / "york.png")
        assert [label[1:] for label in labels(library)] == [("cyan", 0)]


def test_an_edit_that_keeps_a_sidecars_size_and_time_is_noticed(media, tmp_path):
    sidecar = media / "york.png.xmp"
    with indexed(tmp_path) as library:
        before = sidecar.stat()
        sidecar.write_text(sidecar.read_text().replace('Rating="2"', 'Rating="4"'))
        os.utime(sidecar, ns=(before.st_atime_ns, before.st_mtime_ns))
        (media / "film.png.xmp").write_text("<x:xmpmeta")
        (problem,) = library.index(media).problems
        assert "film.png.xmp is damaged" in problem.cause
        assert len(library.search(filters=Filters(min_rating=4))) == 2


def test_exported_tags_never_come_back_as_labels(media, tmp_path):
    with indexed(tmp_path) as library:
        before = labels(library)
        export(library, "xmp", beside=True)
        assert "cotag/red" in (media / "plain.png.xmp").read_text()
        exiftool(media / "plain.png.xmp", "-Rating=1")
        write_sidecar(media / "film.png.xmp", "White", "red", "green", "blue", "cyan", "grey")
        library.index(media)
        assert labels(library) == [("film.png", "white", 1), *before]


def test_keywords_and_places_are_searched(library):
    def found(query):
        return sorted({hit.path.stem for hit in library.search(query)})

    assert found("keyword:holiday") == ["cut", "paris"]
    assert found("place:france") == ["paris"]
    assert found('place:"New York"') == ["york"]
