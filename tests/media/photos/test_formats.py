import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, PngImagePlugin
from psd_tools import PSDImage

from cotag import CotagError
from cotag.media import is_animation, kind_of, open_video, read_parts, read_photo
from cotag.media.photos import formats
from tests.media.clips import LARGE_THUMBNAIL, STEREO, distance, scene, with_second_picture

A, B = scene(1, (96, 64)), scene(2, (96, 64))


def encoded(picture, kind, **options):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, kind, **options)
    return file.getvalue()


def enlarged(picture, size):
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC))


@pytest.fixture
def read(tmp_path):
    def read(name, data, side=64):
        (tmp_path / name).write_bytes(data)
        assert kind_of(tmp_path / name) == "photo"
        return read_photo(tmp_path / name, side)

    return read


def dng(sensor, preview=None, orientation=1):
    """A raw file whose colour filter array saw `sensor` in linear sRGB."""
    light = (sensor / 255) ** 2.2 * 60_000
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    xyz_to_srgb = [3241, -1537, -499, -969, 1876, 42, 56, -204, 1057]
    camera = [
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50708, "s", 0, "cotag"),
        (50721, "2i", 9, [part for value in xyz_to_srgb for part in (value, 1000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        if preview is not None:
            tiff.write(preview, subfiletype=1, subifds=1, extratags=camera)
        tiff.write(np.uint16(mosaic), photometric="cfa", extratags=camera + pattern)
    return file.getvalue()


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_raw_file_is_read_from_its_preview_while_that_is_large_enough(read, orientation, turns):
    data = dng(enlarged(A, (384, 256)), B, orientation)
    photo = read("a.dng", data)
    assert distance(photo.picture, np.rot90(B, turns)) < 1
    assert (photo.width, photo.height) == ((256, 384) if turns % 2 else (384, 256))
    developed, expected = read("a.dng", data, 128).picture, np.rot90(enlarged(A, (192, 128)), turns)
    assert np.corrcoef(developed.ravel(), expected.ravel())[0, 1] > 0.95


def test_a_preview_that_is_already_upright_is_not_turned_again(read):
    upright = np.rot90(A, -1).copy()
    assert distance(read("a.dng", dng(enlarged(A, (384, 256)), upright, 6)).picture, upright) < 1


def test_a_raw_suffix_on_another_format_and_on_rubbish(read):
    assert distance(read("a.CR2", encoded(A, "PNG")).picture, A) == 0
    assert distance(read("a.nef", encoded(A, "TIFF")).picture, A) == 0
    with pytest.raises(CotagError, match=r"a\.arw: not a picture"):
        read("a.arw", b"words" * 100)
    with pytest.raises(CotagError, match=r"a\.dng: "):
        read("a.dng", dng(enlarged(A, (384, 256)))[:9000])


def test_a_disk_image_with_a_raw_suffix_is_not_read(tmp_path):
    with (tmp_path / "disk.raw").open("wb") as file:
        file.truncate(formats.MAX_RAW_BYTES + 1)
    with pytest.raises(CotagError, match="not a picture"):
        read_photo(tmp_path / "disk.raw", 64)


@pytest.mark.parametrize(
    "samples",
    [A, A.astype("u2") * 257, np.float32(A / 255), np.dstack([A, np.full_like(A[..., 0], 255)])],
    ids=["8 bits", "16 bits", "float", "alpha"],
)
@pytest.mark.parametrize("container", [False, True])
def test_jpeg_xl(read, samples, container):
    data = imagecodecs.jpegxl_encode(samples, lossless=True, effort=1, usecontainer=container)
    assert distance(read("a.jxl", data).picture, A) < 1


def test_jpeg_xl_made_from_a_jpeg_is_upright(read):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = imagecodecs.jpegxl_encode_jpeg(encoded(np.rot90(A), "JPEG", exif=exif, quality=95))
    assert distance(read("a.jxl", data).picture, A) < 6


def psd(picture, depth=8, version=1):
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, 3, *picture.shape[:2], depth, 3)
    planes = np.moveaxis(picture, -1, 0).repeat(depth // 8, axis=-1)
    return header + bytes(10 + 4 * version) + planes.tobytes()


@pytest.mark.parametrize(
    ("name", "depth", "version"), [("a.psd", 8, 1), ("a.psd", 16, 1), ("a.psb", 8, 2)]
)
def test_photoshop(read, name, depth, version):
    assert distance(read(name, psd(A, depth, version)).picture, A) < 1


def test_photoshop_in_cmyk(read):
    file = io.BytesIO()
    PSDImage.frompil(Image.fromarray(A).convert("CMYK")).save(file)
    assert distance(read("a.psd", file.getvalue()).picture, A) < 1


@pytest.mark.parametrize("size", [(96, 64), (768, 512), (771, 514), (774, 517)])
@pytest.mark.parametrize("options", [{}, {"num_resolutions": 2}, {"no_jp2": True}])
def test_jpeg_2000_at_any_size(read, size, options):
    photo = read("a.jp2", encoded(enlarged(A, size), "JPEG2000", **options))
    assert (photo.width, photo.height) == size and distance(photo.picture, A) < 7


@pytest.mark.parametrize("kind", ["f2", "f4", "f8"])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "predictor": True}])
@pytest.mark.parametrize("planar", [False, True])
def test_floating_point_tiff(read, kind, options, planar):
    samples, file = (A / 255).astype(kind), io.BytesIO()
    samples[0, 0] = np.nan, np.inf, 900
    stored = np.moveaxis(samples, -1, 0) if planar else samples
    tifffile.imwrite(file, stored, photometric="rgb", planarconfig=1 + planar, **options)
    assert distance(read("a.tif", file.getvalue()).picture, A) < 1


@pytest.mark.parametrize(
    ("kind", "second", "side", "shown"),
    [
        (LARGE_THUMBNAIL, B, 64, B),
        (LARGE_THUMBNAIL, B, 128, A),
        (LARGE_THUMBNAIL, B[:, :80], 64, A),
        (STEREO, B, 64, A),
    ],
    ids=["preview", "too small", "other shape", "stereo pair"],
)
def test_only_a_fitting_preview_stands_in_for_a_jpeg(read, kind, second, side, shown):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    pictures = map(Image.fromarray, (enlarged(A, (384, 256)), second))
    photo = read("a.mpo", with_second_picture(*pictures, kind, exif=exif, quality=95), side)
    assert (photo.width, photo.height) == (384, 256)
    assert distance(photo.picture, enlarged(shown, (side * 3 // 2, side))[::-1, ::-1]) < 9


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize(
    "end",
    [b"", b"\xff\xd9SEFT", b"\0" * 50, b"SEF\xff\xc0\x01\xff\xda\0\x01" * 20, b"\xff\xd8\xff\xe1"],
)
def test_a_jpeg_without_its_end_marker_or_with_a_trailer(read, options, end):
    whole = encoded(A, "JPEG", **options)
    assert distance(read("a.jpg", whole[:-2] + end).picture, read("a.jpg", whole).picture) == 0


def test_a_png_with_much_text_a_wrong_checksum_or_no_end(read):
    text = PngImagePlugin.PngInfo()
    text.add_text("workflow", "node " * 1_000_000, zip=True)
    wordy = encoded(A, "PNG", pnginfo=text)
    misspelt = encoded(A, "PNG", dpi=(72, 72)).replace(b"pHYs\0", b"pHYs\1")
    for data in wordy, misspelt, encoded(A, "PNG")[:-12]:
        assert distance(read("a.png", data).picture, A) == 0
    with pytest.raises(CotagError, match="damaged"):
        read("a.png", wordy[:-3000])


def test_every_format_keeps_to_the_limit_and_refuses_half_a_file(read, monkeypatch):
    tiff = io.BytesIO()
    tifffile.imwrite(tiff, np.float32(A / 255), photometric="rgb")
    files = {"a.jxl": imagecodecs.jpegxl_encode(A), "a.psd": psd(A), "a.tif": tiff.getvalue()}
    files["a.dng"] = dng(A)
    for name, data in files.items():
        with pytest.raises(CotagError, match=name):
            read(name, data[: len(data) // 2])
    monkeypatch.setattr(formats, "MAX_PHOTO_PIXELS", 6000)
    for name, data in files.items():
        with pytest.raises(CotagError, match="more than"):
            read(name, data)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_opens_as_a_video(tmp_path, kind):
    path, later = tmp_path / f"a.{kind.lower()}", [Image.fromarray(A), Image.fromarray(B)]
    path.write_bytes(encoded(A, kind))
    assert not is_animation(path)
    timing = {"save_all": True, "append_images": later, "duration": [200, 600, 700], "loop": 0}
    path.write_bytes(encoded(0 * A, kind, **timing))
    assert is_animation(path)
    with open_video(path) as video:
        first, second = read_parts(video, 64)
    assert (float(first.end), float(second.end)) == pytest.approx((0.8, 1.5))
    assert distance(first.picture, A) < 12 and distance(second.picture, B) < 12


def test_real_files(data):
    def picture(name):
        return read_photo(data / "faults" / name, 133).picture

    cat = picture("formats/scan.jp2")
    for name in (
        "formats/cat.jxl",
        "formats/cat.psd",
        "photos/large-text.png",
        "photos/float-rgb.tif",
    ):
        assert distance(picture(name), cat) < 5
    whole = picture("photos/panorama.jpg")
    assert distance(picture("photos/panorama-no-end-marker.jpg"), whole) == 0
    raw = read_photo(data / "faults/formats/kodak.KDC", 224)
    assert (raw.width, raw.height, raw.picture.shape) == (768, 512, (224, 336, 3))
