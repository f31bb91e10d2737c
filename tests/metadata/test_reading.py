"""What photos and videos say, as exiftool and FFmpeg wrote it."""

import io
import json
import shutil
import struct
from fractions import Fraction
from pathlib import Path

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cotag.media.video_format import VideoFormat
from cotag.metadata.photos import read_photo_metadata
from cotag.metadata.reading import embedded_packet, read_embedded, read_metadata, reconcile
from cotag.metadata.records import Keyword, Metadata
from tests.library.fakes import painted
from tests.media.clips import write_video
from tests.metadata.writing import exiftool, picture

EXIF = (
    "-EXIF:Make=NIKON CORPORATION", "-EXIF:Model=NIKON D750", "-EXIF:Artist=Zoë",
    "-EXIF:DateTimeOriginal=2009:07:14 22:20:30", "-EXIF:ModifyDate=2021:04:01 08:00:00",
    "-GPSLatitude=33.857", "-GPSLatitudeRef=S", "-GPSLongitude=151.215", "-GPSLongitudeRef=E",
)  # fmt: skip
XMP = ("-XMP:Subject=Crème", "-XMP:Title=Harbour", "-XMP:Description=At dusk", "-XMP:Rating=4")
PARIS = "+48.8580+002.2940/"


def read_bytes(content, sidecars=()):
    embedded = read_photo_metadata(io.BytesIO(content))
    return reconcile(embedded_packet(embedded, Path("a")).properties(), sidecars)


def names(metadata):
    return [keyword.name for keyword in metadata.keywords]


def assert_the_camera_was_read(found):
    assert (found.camera, found.creator) == ("NIKON D750", "Zoë")
    assert found.recorded == "2009-07-14T22:20:30"
    assert found.position == pytest.approx((-33.857, 151.215))
    assert found.place.names[-3:] == ("Sydney", "New South Wales", "Australia")


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    for suffix in ("jpg", "png", "tif", "webp", "heic", "avif", "jp2"):
        picture(folder / f"a.{suffix}")
    exiftool(folder, *EXIF, *XMP)
    return folder


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif", "jp2"])
def test_each_photo_format_gives_its_exif_and_xmp(tagged, suffix):
    found = read_metadata(tagged / f"a.{suffix}")
    assert_the_camera_was_read(found)
    assert (names(found), found.title, found.caption) == (["Crème"], "Harbour", "At dusk")
    assert found.rating == 4


def box(kind, content):
    return struct.pack(">I", 8 + len(content)) + kind + content


@pytest.mark.parametrize("format", ["orf", "rw2", "raf", "jxl"])
def test_other_containers_of_the_same_blocks(tagged, format):
    tiff, jpeg = (tagged / "a.tif").read_bytes(), (tagged / "a.jpg").read_bytes()
    content = {
        "orf": b"IIRO" + tiff[4:],
        "rw2": b"IIU\0" + tiff[4:],
        "raf": b"FUJIFILMCCD-RAW ".ljust(84) + struct.pack(">II", 92, len(jpeg)) + jpeg,
        "jxl": box(b"JXL ", b"\r\n\x87\n") + box(b"Exif", bytes(4) + tiff),
    }[format]
    assert_the_camera_was_read(read_bytes(content))


def test_canons_cr3_has_a_box_for_each_directory(tagged):
    exif = Image.open(tagged / "a.jpg").getexif()

    def directory(name, tags):
        alone = Image.Exif()
        alone.update({tag: tags[tag] for tag in (1, 2, 3, 4, 271, 272, 36867) if tag in tags})
        return box(name, alone.tobytes()[6:])

    parts = {b"CMT1": exif, b"CMT2": exif.get_ifd(0x8769), b"CMT4": exif.get_ifd(0x8825)}
    moov = box(b"moov", box(b"uuid", bytes(16) + b"".join(map(directory, parts, parts.values()))))
    found = read_bytes(box(b"ftyp", b"crx \0\0\0\1") + moov)
    assert (found.camera, found.recorded) == ("NIKON D750", "2009-07-14T22:20:30")
    assert found.place.town == "Sydney"


def test_photoshops_resources(data, tmp_path):
    path = shutil.copyfile(data / "faults/formats/cat.psd", tmp_path / "a.psd")
    exiftool(path, *EXIF, *XMP, "-IPTC:Keywords=Köln")
    assert_the_camera_was_read(read_metadata(path))
    assert names(read_metadata(path)) == ["Crème", "Köln"]


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("jpg", ()), ("jpg", ("-charset", "iptc=utf8")), ("tif", ()), ("png", ())],
)
def test_iptc_in_either_encoding(suffix, options, tmp_path):
    tags = ("Keywords=Crème brûlée", "Keywords=Köln", "City=Zürich", "DateCreated=1965:07:14")
    found = read_metadata(
        picture(tmp_path / f"a.{suffix}", *options, *(f"-IPTC:{t}" for t in tags))
    )
    assert names(found) == ["Crème brûlée", "Köln"]
    assert (found.place.town, found.recorded) == ("Zürich", "1965-07-14")


@pytest.mark.parametrize(
    ("tags", "recorded"),
    [
        (("-EXIF:DateTimeOriginal#=0000:00:00 00:00:00",), None),
        (("-EXIF:ModifyDate=2021:04:01 08:00:00",), "2021-04-01T08:00:00"),
        (("-EXIF:ModifyDate=2021:04:01 08:00:00", "-XMP:CreateDate=2009:07:14"), "2009-07-14"),
    ],
)
def test_the_day_of_an_edit_is_a_last_resort(tags, recorded, tmp_path):
    assert read_metadata(picture(tmp_path / "a.jpg", *tags)).recorded == recorded


def test_windows_fields_count_and_a_cameras_boilerplate_does_not(tmp_path):
    tags = ("-XPKeywords=猫; sofa", "-XPTitle=Mimi", "-ImageDescription=OLYMPUS DIGITAL CAMERA  ")
    found = read_metadata(picture(tmp_path / "a.jpg", *tags))
    assert (names(found), found.title, found.caption) == (["猫", "sofa"], "Mimi", None)


def test_a_sidecar_overrides_fields_and_adds_keywords(tmp_path):
    path = picture(tmp_path / "a.jpg", *EXIF, *XMP)
    tags = ("-Rating=2", "-XMP:DateCreated=1965", "-HierarchicalSubject=Places|Kitchen")
    exiftool(tmp_path / "a.xmp", *tags, "-Subject=Places", "-Subject=Kitchen", "-Subject=tap")
    found = read_metadata(path)
    assert (found.rating, found.recorded, found.title) == (2, "1965", "Harbour")
    assert found.keywords == (
        Keyword("Kitchen", ("Places",)), Keyword("Crème"), Keyword("tap", unattributed=True)
    )  # fmt: skip


def test_a_damaged_sidecar_is_named_and_costs_only_itself(tagged, tmp_path):
    (tmp_path / "a.xmp").write_text("<x:xmpmeta")
    found = read_bytes((tagged / "a.jpg").read_bytes(), [tmp_path / "a.xmp"])
    assert found.title == "Harbour"
    assert "a.xmp is damaged" in found.problems[0]


def test_takeout_gives_the_local_time_where_it_gives_a_position(tmp_path):
    record = {
        "photoTakenTime": {"timestamp": "1247629620"},
        "geoData": {"latitude": 34.05, "longitude": -118.24},
        "description": "Fireworks",
        "people": [{"name": "Ada"}],
    }
    (tmp_path / "a.jpg.supplemental-metadata.json").write_text(json.dumps(record))
    found = read_metadata(picture(tmp_path / "a.jpg"))
    assert (found.recorded, found.place.town) == ("2009-07-14T20:47:00", "Los Angeles")
    assert (found.caption, found.people) == ("Fireworks", ("Ada",))


def test_a_takeout_caption_cut_inside_an_emoji_is_valid_text(tmp_path):
    (tmp_path / "a.jpg.json").write_text(r'{"geoData": {}, "description": "Party \ud83c"}')
    assert read_metadata(picture(tmp_path / "a.jpg")).caption == "Party \ufffd"


@pytest.mark.parametrize(
    "content", ["[1]", "{}\n{}", '{"title": 3}', '{"photoTakenTime": 1, "geoData": []}']
)
def test_other_json_says_nothing(content, tmp_path):
    (tmp_path / "a.json").write_text(content)
    assert read_metadata(picture(tmp_path / "a.jpg")) == Metadata()


@given(data=st.data(), suffix=st.sampled_from(["jpg", "png", "tif", "webp", "jp2"]))
def test_damaged_bytes_never_raise(tagged, data, suffix):
    content = bytearray((tagged / f"a.{suffix}").read_bytes())
    for _ in range(8):
        content[data.draw(st.integers(4, len(content) - 1))] = data.draw(st.integers(0, 255))
    assert not read_bytes(content).problems


def clip(path, **tags):
    return write_video(
        path,
        [painted("red", 1)] * 2,
        muxer={"movflags": "use_metadata_tags"} if any("." in key for key in tags) else {},
        prepare=lambda stream: stream.container.metadata.update(tags),
    )


@pytest.mark.parametrize(
    ("tags", "recorded"),
    [
        ({"creation_time": "2009-07-14T23:30:00Z"}, "2009-07-14T23:30:00"),
        ({"creation_time": "2009-07-14T23:30:00Z", "location": PARIS}, "2009-07-15T01:30:00"),
        (
            {"creation_time": "2009-07-15T03:47:00Z", "com.samsung.android.utc_offset": "-0700"},
            "2009-07-14T20:47:00",
        ),
        ({"com.apple.quicktime.creationdate": "1965-07-14T12:00:00+0200"}, "1965-07-14T12:00:00"),
        ({"creation_time": "2021-01-01T10:00:00Z", "date": "1958"}, "1958"),
        ({"creation_time": "2021-03-01T10:00:00Z", "date": "2021"}, "2021-03-01T10:00:00"),
        ({"creation_time": "1970-01-01T00:00:00Z"}, None),
        ({"creation_time": "1948-07-14T12:00:00Z"}, "1948-07-14T12:00:00"),
    ],
)
def test_a_video_gives_its_local_time(tags, recorded, tmp_path):
    assert read_metadata(clip(tmp_path / "a.mp4", **tags)).recorded == recorded


def test_a_video_gives_what_a_catalogue_wrote_into_it(tmp_path):
    path = clip(tmp_path / "a.mov", title="Harbour", artist="Zoë")
    exiftool(
        path, "-XMP:Subject=boat", "-Keys:Model=X1", "-QuickTime:CreateDate=1965:07:14 12:00:00"
    )
    found = read_metadata(path)
    assert (found.title, found.creator, found.camera) == ("Harbour", "Zoë", "X1")
    assert (names(found), found.recorded) == (["boat"], "1965-07-14T12:00:00")


def test_an_old_phone_counted_its_time_from_1970(tmp_path):
    path = clip(tmp_path / "a.mp4", creation_time="1945-07-14T12:00:00Z")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Acme"))
    assert read_metadata(path).recorded == "2011-07-15T12:00:00"


def test_the_phones_offset_also_serves_takeouts_time(tmp_path):
    tags = {"creation_time": "2009-07-15T03:47:00Z", "com.samsung.android.utc_offset": "-0700"}
    (tmp_path / "a.mp4.json").write_text('{"photoTakenTime": {"timestamp": "1247629620"}}')
    assert read_metadata(clip(tmp_path / "a.mp4", **tags)).recorded == "2009-07-14T20:47:00"


@pytest.mark.parametrize(
    ("name", "capture"), [("tape.dv", "a.avi"), ("tape.dv", "a.mov"), ("avchd.MTS", "a.mp4")]
)
def test_frames_keep_their_date_in_another_container(data, name, capture, tmp_path):
    with av.open(data / "faults/dates" / name) as source, av.open(tmp_path / capture, "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = stream
            copy.mux(packet)
    assert read_metadata(tmp_path / capture).recorded == "2009-07-14T10:20:30"


def test_sonys_sidecar_gives_the_local_time(tmp_path):
    path = clip(tmp_path / "C0001.MP4", creation_time="2009-07-15T03:47:00Z")
    (tmp_path / "C0001M01.XML").write_text(
        '<NonRealTimeMeta><CreationDate value="2009-07-14T20:47:00-07:00"/>'
        '<Device manufacturer="Sony" modelName="ILCE-7M3"/></NonRealTimeMeta>'
    )
    found = read_metadata(path)
    assert (found.recorded, found.camera) == ("2009-07-14T20:47:00", "Sony ILCE-7M3")


@pytest.mark.parametrize(
    ("name", "recorded"),
    [
        ("avchd.MTS", "2009-07-14T10:20:30"), ("tape.dv", "2009-07-14T10:20:30"),
        ("evening-utc.mp4", "2009-07-14T20:47:00"), ("film-1965.mov", "1965-07-14T12:00:00"),
        ("takeout.jpg", "2009-07-14T12:00:00"), ("xmp-only.jpg", "2009-07-14T12:00:00"),
    ],
)  # fmt: skip
def test_real_files_give_the_day_of_recording(data, name, recorded):
    assert read_metadata(data / "faults/dates" / name).recorded == recorded


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("geometry/pal-wide.vob", vars(VideoFormat(720, 576, Fraction(64, 45), "upper"))),
        ("dates/tape.dv", {"field_order": "lower"}),
        ("sound/four-mono.mxf", {"audio_streams": (1, 1, 1, 1)}),
        ("time/5994-with-2997-timecode.mov", {"timecode_rate": Fraction(30000, 1001)}),
    ],
)
def test_real_files_give_their_format(data, name, expected):
    assert vars(read_embedded(data / "faults" / name).video).items() >= expected.items()
