"""Reading a photo as a small upright sRGB picture."""

import io
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from cotag.arrays import Picture
from cotag.errors import CotagError
from cotag.media.geometry import shrunk
from cotag.media.kinds import open_file

# Above the 200 megapixels of the largest phone sensors.
MAX_PHOTO_PIXELS = 250_000_000
# Pillow knows many more, some of which run other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "BMP")
# What Pillow's decoders and its EXIF parser raise on broken bytes.
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, LookupError, TypeError)
NEARLY_WHITE = 223
# The EXIF orientations that swap width and height.
SIDEWAYS = (5, 6, 7, 8)

pillow_heif.register_heif_opener()
# Pillow warns above this figure and refuses above twice it, before it allocates anything.
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Photo:
    """A shrunk picture, the upright size of the original, and when it was taken (ISO 8601)."""

    picture: Picture
    width: int
    height: int
    recorded: str | None


def read_photo(path: str | os.PathLike[str], side: int) -> Photo:
    """Read a photo, or an animation's first frame, with its shorter side at most `side`."""
    with open_file(Path(path)) as file:
        try:
            return _read(Image.open(file, formats=FORMATS), side)
        except UnidentifiedImageError as error:
            raise CotagError(f"{path}: not a picture in a format that cotag reads") from error
        except Image.DecompressionBombError as error:
            raise CotagError(f"{path}: more than {MAX_PHOTO_PIXELS:,} pixels") from error
        except DAMAGE as error:
            raise CotagError(f"{path}: the picture is damaged: {str(error).strip()}") from error


def _read(image: Image.Image, side: int) -> Photo:
    width, height = image.size
    # JPEG decodes at up to an eighth of its size, and HEIC from a large enough preview.
    drafted = image.draft(None, shrunk(width, height, side))
    # Loading comes first: it turns a TIFF upright by itself and drops the orientation tag.
    image.load()
    if not drafted:
        width, height = image.size
    exif = image.getexif()
    small = _in_eight_bits(image).resize(
        shrunk(width, height, side),
        Image.Resampling.BILINEAR,
        box=drafted[1] if drafted else None,
        reducing_gap=2,
    )
    picture = _in_srgb(small, image.info.get("icc_profile"))
    orientation = exif.get(ExifTags.Base.Orientation)
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    if orientation in SIDEWAYS:
        width, height = height, width
    picture.info.clear()
    return Photo(np.array(ImageOps.exif_transpose(picture)), width, height, _recorded(exif))


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that resizes smoothly."""
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow would clip these at 255, and a sensor of up to 14 bits fills only the lower bits.
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        white = grey.max() if grey.max() < 2**14 else max(grey.max(), 2**16 - 1)
        grey *= 255 / (white or 1)
        return Image.fromarray(grey.round().astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "RGBA":
        image = Image.alpha_composite(_backdrop(image), image).convert("RGB")
    transform = _to_srgb(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


def _backdrop(image: Image.Image) -> Image.Image:
    """White, as viewers show, unless what is drawn would vanish on it."""
    pixels = np.asarray(image)
    drawn = pixels[pixels[..., 3] > 127]
    return Image.new(
        "RGBA", image.size, "black" if (drawn[:, :3] > NEARLY_WHITE).all() else "white"
    )


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken or of another colour space, which viewers ignore too."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None


def _recorded(exif: Image.Exif) -> str | None:
    """A date that cannot be read does not cost the picture."""
    with suppress(*DAMAGE):
        return _iso(exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal])
    with suppress(*DAMAGE):
        return _iso(exif[ExifTags.Base.DateTime])
    return None


def _iso(date: object) -> str:
    return datetime.strptime(str(date)[:19], "%Y:%m:%d %H:%M:%S").isoformat()
