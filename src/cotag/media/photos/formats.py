"""Decoding each format of photo, at no more pixels than are needed.

Pillow reads most. LibRaw reads camera raw, libjxl JPEG XL, psd-tools Photoshop's files, and
tifffile the TIFFs that Pillow does not. Each of those is imported when a file needs it.
"""

import io
import logging
import math
import os
import re
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, MpoImagePlugin, UnidentifiedImageError

from cotag.media.colour import from_samples
from cotag.media.framing import shrunk
from cotag.media.kinds import open_file
from cotag.media.photos.repair import JPEG, PNG, is_cut_short, repaired

if TYPE_CHECKING:
    from rawpy import RawPy

# Above the 200 megapixels of the largest phone sensors.
MAX_PHOTO_PIXELS = 250_000_000
# A raw file is read whole. One that is larger is something else, such as a disk image.
MAX_RAW_BYTES = 2_000_000_000
# Pillow knows many more, some of which run other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "BMP", "JPEG2000")
ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
# What the decoders and Pillow's EXIF parser raise on broken bytes.
DAMAGE = (
    OSError, ValueError, SyntaxError, EOFError, RuntimeError, LookupError, TypeError,
    ArithmeticError, AssertionError, struct.error,
)  # fmt: skip
PSD = b"8BPS"
JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# A preview serves if it has this share of the side asked for. Phones' are 320 pixels long.
SMALLEST_PREVIEW = 0.8
# EXIF's orientation for each of LibRaw's.
RAW_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)

pillow_heif.register_heif_opener()
# Pillow warns above this figure and refuses above twice it, before it allocates anything.
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# With no handler, Python would print these libraries' remarks on odd files among cotag's output.
for library in "PIL", "tifffile", "psd_tools":
    logging.getLogger(library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class DecodedPhoto:
    """A photo's pixels as they are stored, perhaps fewer than the original's `size`."""

    image: Image.Image
    size: tuple[int, int]
    orientation: int = 1
    """As in EXIF."""
    profile: bytes | None = None
    extent: tuple[float, float] | None = None
    """How much of `image` the picture fills, where a JPEG's last row and column are padded."""


def decode(file: BinaryIO, side: int, *, raw: bool = False) -> DecodedPhoto:
    """Decode a photo for a picture with this shorter side. `raw` says to try LibRaw first."""
    start = file.read(12)
    file.seek(0)
    if start.startswith(PSD):
        return _decode_psd(file)
    if start.startswith(JPEG_XL):
        return _decode_jpeg_xl(file)
    # Most raw files are TIFFs, in which Pillow would find only a thumbnail.
    if raw and not start.startswith((JPEG, PNG)) and (decoded := _decode_raw(file, side)):
        return decoded
    try:
        return _decode_with_pillow(file, side)
    except DAMAGE as error:
        file.seek(0)
        if start.startswith(TIFF):
            return _decode_tiff(file)
        if not start.startswith((JPEG, PNG)):
            raise
        decoded = _decode_with_pillow(io.BytesIO(repaired(file.read())), side)
        if start.startswith(JPEG) and is_cut_short(decoded.image):
            raise OSError("part of it is missing") from error
        return decoded


def is_animation(path: str | os.PathLike[str]) -> bool:
    """Whether a photo is a GIF, PNG, WebP or AVIF with several frames, which `open_video` reads."""
    with open_file(Path(path)) as file, suppress(*DAMAGE, Image.DecompressionBombError):
        return bool(getattr(Image.open(file, formats=ANIMATED_FORMATS), "is_animated", False))
    return False


def decoded_pixels(path: Path, side: int) -> int:
    """About how many pixels `decode` holds for a file, going by its header or else its size."""
    with open_file(path) as file, suppress(*DAMAGE):
        image = Image.open(file, formats=FORMATS)
        image.draft(None, (side, side))
        # The first picture in a raw file may be its thumbnail.
        return max(image.width * image.height, path.stat().st_size // 2)
    return path.stat().st_size


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PHOTO_PIXELS:
        raise Image.DecompressionBombError


def _decode_with_pillow(file: BinaryIO, side: int) -> DecodedPhoto:
    image = Image.open(file, formats=FORMATS)
    size, wanted = image.size, shrunk(*image.size, side)
    if image.format == "JPEG2000":
        return DecodedPhoto(_reduced_jpeg_2000(file, size, wanted) or image, size)
    if isinstance(image, MpoImagePlugin.MpoImageFile) and (preview := _preview(file, image, side)):
        return preview
    if image.format == "HEIF" and wanted != size:
        wanted = shrunk(*size, round(SMALLEST_PREVIEW * side))
    # JPEG decodes at up to an eighth of its size, and HEIC from a large enough preview.
    drafted = image.draft(None, wanted)
    # Loading comes first: it turns a TIFF upright by itself and drops the orientation tag.
    image.load()
    if drafted:
        return replace(_described(image, image, size), extent=drafted[1][2:])
    return _described(image, image, image.size)


def _described(pixels: Image.Image, source: Image.Image, size: tuple[int, int]) -> DecodedPhoto:
    """These pixels, with what the header of `source` says about them."""
    exif = Image.Exif()
    # Viewers show a photo whose EXIF block is broken.
    with suppress(*DAMAGE):
        exif = source.getexif()
    orientation = exif.get(ExifTags.Base.Orientation, 1)
    return DecodedPhoto(pixels, size, orientation, source.info.get("icc_profile"))


def _preview(file: BinaryIO, image: MpoImagePlugin.MpoImageFile, side: int) -> DecodedPhoto | None:
    """The screen-size copy that most cameras append to a JPEG, if it is large enough."""
    with suppress(*DAMAGE):
        for index, entry in enumerate((image.mpinfo or {})[0xB002]):
            if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
                copy = Image.open(file, formats=["JPEG"])
                copy.seek(index)
                same_shape = math.isclose(
                    copy.width / copy.height, image.width / image.height, rel_tol=0.01
                )
                if same_shape and min(copy.size) >= side:
                    copy.draft(None, shrunk(*copy.size, side))
                    return _described(copy.copy(), image, image.size)
    return None


def _reduced_jpeg_2000(
    file: BinaryIO, size: tuple[int, int], wanted: tuple[int, int]
) -> Image.Image | None:
    """The smallest of the file's resolutions that is large enough, if it holds a smaller one."""
    for halvings in range(int(math.log2(size[0] / wanted[0])), 0, -1):
        # Pillow rounds the reduced size, and fails unless that comes to rounding up.
        if all(not 0 < length / 2**halvings % 1 < 0.5 for length in size):
            with suppress(OSError):
                image = Image.open(file, formats=["JPEG2000"])
                image.reduce = halvings  # type: ignore[assignment,method-assign]
                return image.copy()
    return None


def _decode_raw(file: BinaryIO, side: int) -> DecodedPhoto | None:
    """The camera's own preview if it is large enough, or else the sensor's data developed."""
    import rawpy

    if file.seek(0, os.SEEK_END) > MAX_RAW_BYTES:
        return None
    file.seek(0)
    try:
        raw = rawpy.imread(file)
    except rawpy.LibRawError:
        return None
    with raw:
        preview = None
        with suppress(rawpy.LibRawError, *DAMAGE):
            preview = _raw_preview(raw, side)
        try:
            sizes = raw.sizes
            size = sizes.crop_width or sizes.width, sizes.crop_height or sizes.height
            _check_size(*size)
            orientation = RAW_ORIENTATIONS[sizes.flip % 8]
            if preview and min(preview.size) >= SMALLEST_PREVIEW * min(side, *size):
                return _as_raw(preview, size, orientation)
            # At half size each square of four sensor cells is one pixel, with no interpolation.
            rgb = raw.postprocess(half_size=min(size) >= 2 * side, use_camera_wb=True, user_flip=0)
            return DecodedPhoto(from_samples(rgb), size, orientation)
        except rawpy.LibRawError as error:
            if preview is None:
                raise OSError("its sensor data cannot be read, and it has no preview") from error
            return preview


def _raw_preview(raw: "RawPy", side: int) -> DecodedPhoto:
    data = raw.extract_thumb().data
    if isinstance(data, bytes):
        return decode(io.BytesIO(data), side)
    image = from_samples(data)
    return DecodedPhoto(image, image.size)


def _as_raw(preview: DecodedPhoto, size: tuple[int, int], orientation: int) -> DecodedPhoto:
    """A preview in its own shape, which may be a crop of the sensor's, at the sensor's scale."""
    width, height = preview.size
    # Some programs store the preview already turned.
    if orientation > 4 and (width > height) != (size[0] > size[1]):
        orientation, size = 1, size[::-1]
    if not math.isclose(width / height, size[0] / size[1], rel_tol=0.02):
        scale = min(size[0] / width, size[1] / height)
        size = round(scale * width), round(scale * height)
    return replace(preview, size=size, orientation=orientation)


def _decode_jpeg_xl(file: BinaryIO) -> DecodedPhoto:
    from imagecodecs import jpegxl_decode

    data = file.read()
    try:
        jpegxl_decode(data, 0, out=np.empty(0, np.uint8))
    except ValueError as refusal:
        # The only way to learn the size before decoding is to offer too small an array.
        if shape := re.search(r"\bshape=\((\d+), (\d+)", str(refusal)):
            _check_size(*map(int, shape.groups()))
    image = from_samples(jpegxl_decode(data, 0))
    return DecodedPhoto(image, image.size)


def _decode_psd(file: BinaryIO) -> DecodedPhoto:
    from psd_tools import PSDImage

    _check_size(*struct.unpack_from(">II", file.read(26), 14))
    file.seek(0)
    image = PSDImage.open(file).composite()
    return DecodedPhoto(image, image.size)


def _decode_tiff(file: BinaryIO) -> DecodedPhoto:
    from tifffile import PHOTOMETRIC, TiffFile

    with TiffFile(file, name="photo") as tiff:
        page = tiff.pages.first
        _check_size(page.imagewidth, page.imagelength)
        if page.photometric not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB):
            raise UnidentifiedImageError
        # planes × depth × rows × columns × samples, where planes or samples is 1
        samples = np.concatenate(list(page.asarray(squeeze=False)[:, 0]), axis=-1)
        # Channels that are not declared to be alpha may be anything, such as infrared.
        colours = 3 if page.photometric == PHOTOMETRIC.RGB else 1
        image = from_samples(samples[..., : colours + any(page.extrasamples[:1])])
        orientation = page.tags.valueof("Orientation", 1)
        return DecodedPhoto(image, image.size, int(orientation), page.iccprofile)
