import io
import os
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from cotag import CotagError
from cotag.media.framing import shrunk
from cotag.media.kinds import kind_of
from cotag.media.photos import read_photo
from tests.media.clips import distance, scene

UPRIGHT = scene(1, (96, 64))
SUFFIXES = [".jpg", ".png", ".webp", ".tif", ".heic", ".avif"]
# How a camera stores the picture that each EXIF orientation shows upright.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def saved(path, image, **options):
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = saved(tmp_path / f"a{suffix}", STORED[orientation], exif=exif.tobytes())
    photo = read_photo(path, 64)
    assert (photo.width, photo.height) == (96, 64)
    assert distance(photo.picture, UPRIGHT) < 12
    assert kind_of(path) == "photo"


def test_a_large_jpeg_gives_what_a_full_decoding_would(tmp_path):
    large = Image.fromarray(UPRIGHT).resize((3001, 2003))
    photo = read_photo(saved(tmp_path / "a.jpg", large), 224)
    assert (photo.width, photo.height) == (3001, 2003)
    assert distance(photo.picture, large.resize((336, 224), Image.Resampling.BILINEAR)) < 2


@pytest.mark.parametrize(
    ("mode", "suffix"), [("CMYK", ".jpg"), ("CMYK", ".tif"), ("P", ".gif"), ("RGBA", ".png")]
)
def test_colour_modes(tmp_path, mode, suffix):
    image = Image.fromarray(UPRIGHT)
    image = image.quantize() if mode == "P" else image.convert(mode)
    assert distance(read_photo(saved(tmp_path / f"a{suffix}", image), 64).picture, UPRIGHT) < 9


@pytest.mark.parametrize(
    ("suffix", "kind", "white"),
    [(".png", "u2", 65535), (".tif", "u2", 65535), (".tif", "u2", 4095), (".tif", "f4", 1)],
)
def test_deep_grey_is_scaled_and_not_clipped(tmp_path, suffix, kind, white):
    ramp = np.tile(np.linspace(0, 1, 64), (8, 1))
    photo = read_photo(saved(tmp_path / f"a{suffix}", (ramp * white).astype(kind)), 64)
    assert distance(photo.picture, 255 * ramp[..., None]) < 1


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (255, 0)])
def test_what_is_drawn_on_nothing_stays_visible(tmp_path, ink, ground):
    logo = np.full((20, 20, 4), ink, np.uint8)
    logo[..., 3] = 0
    logo[5:15, 5:15, 3] = 255
    picture = read_photo(saved(tmp_path / "a.png", logo), 20).picture
    assert (picture[0, 0, 0], picture[10, 10, 0]) == (ground, ink)


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp"])
def test_an_animation_gives_its_first_frame(tmp_path, suffix):
    later = [Image.fromarray(scene(2, (96, 64)))]
    path = saved(tmp_path / f"a{suffix}", UPRIGHT, save_all=True, append_images=later)
    assert distance(read_photo(path, 64).picture, UPRIGHT) < 12


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    for profile, expected in (swapped, UPRIGHT[..., ::-1]), (b"rubbish", UPRIGHT):
        path = saved(tmp_path / "a.png", UPRIGHT, icc_profile=profile)
        assert distance(read_photo(path, 64).picture, expected) < 1


def test_a_name_that_is_not_utf8_and_a_wrong_suffix(tmp_path):
    path = saved(tmp_path / os.fsdecode(b"caf\xe9.jpg"), UPRIGHT, format="PNG")
    assert distance(read_photo(path, 64).picture, UPRIGHT) == 0


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    content = bytearray(saved(tmp_path / "a.png", UPRIGHT).read_bytes())
    content[16:24] = struct.pack(">II", 16_000, 16_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(CotagError, match=r"a\.png: more than 250,000,000 pixels"):
        read_photo(tmp_path / "a.png", 64)


def test_each_refusal_names_the_file_and_the_cause(tmp_path):
    whole = saved(tmp_path / "a.jpg", UPRIGHT).read_bytes()
    causes = {b"": "the file is empty", b"words": "not a picture", whole[:-900]: "damaged"}
    for content, cause in causes.items():
        (tmp_path / "a.jpg").write_bytes(content)
        with pytest.raises(CotagError, match=rf"a\.jpg: .*{cause}"):
            read_photo(tmp_path / "a.jpg", 64)
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(CotagError, match="not a regular file"):
        read_photo(tmp_path / "pipe.jpg", 64)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "GIF"])
def test_a_damaged_photo_is_read_or_refused(tmp_path, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2021:07:04 18:30:05"}
    whole = saved(io.BytesIO(), UPRIGHT[:16, :16], format=kind, exif=exif.tobytes()).getvalue()
    random, read = np.random.default_rng(0), 0
    for _ in range(100):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(len(whole), size=2)] = random.integers(256, size=2)
        (tmp_path / "a").write_bytes(content)
        try:
            read += read_photo(tmp_path / "a", 8).picture.shape[2] == 3
        except CotagError as error:
            assert str(error).startswith(str(tmp_path))
    assert read


@given(st.integers(1, 50_000), st.integers(1, 50_000), st.integers(1, 1000))
def test_shrinking_keeps_the_shape_and_never_enlarges(width, height, side):
    across, down = shrunk(width, height, side)
    assert 1 <= across <= width and 1 <= down <= height
    assert min(across, down) <= side and max(across, down) <= 8 * side
    assert abs(across * height - down * width) <= max(width, height)
