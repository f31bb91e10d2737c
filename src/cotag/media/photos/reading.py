"""Reading a photo as a small upright sRGB picture without black bars."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from cotag.arrays import Picture
from cotag.errors import CotagError
from cotag.media.colour import in_eight_bits, in_srgb
from cotag.media.framing import picture_bars, shrunk
from cotag.media.kinds import RAW_SUFFIXES, open_file
from cotag.media.photos.formats import DAMAGE, MAX_PHOTO_PIXELS, DecodedPhoto, decode

# The EXIF orientations that swap width and height.
SIDEWAYS = (5, 6, 7, 8)


@dataclass(frozen=True)
class Photo:
    """A shrunk picture, and the upright size of the original."""

    picture: Picture
    width: int
    height: int


def read_photo(path: str | os.PathLike[str], side: int) -> Photo:
    """Read a photo, or an animation's first frame.

    Parameters
    ----------
    path
        A file in any of the formats that cotag reads.
    side
        The most pixels that the picture's shorter side may have. Smaller is quicker, since a
        preview inside the file may then serve.

    Examples
    --------
    >>> read_photo("IMG_0001.CR3", 224).picture.shape  # doctest: +SKIP
    (224, 336, 3)
    """
    with open_file(Path(path)) as file:
        try:
            raw = Path(path).suffix.lower() in RAW_SUFFIXES
            return _finished(decode(file, side, raw=raw), side)
        except UnidentifiedImageError as error:
            raise CotagError(f"{path}: not a picture in a format that cotag reads") from error
        except Image.DecompressionBombError as error:
            raise CotagError(f"{path}: more than {MAX_PHOTO_PIXELS:,} pixels") from error
        except DAMAGE as error:
            raise CotagError(f"{path}: the picture is damaged: {str(error).strip()}") from error


def _finished(decoded: DecodedPhoto, side: int) -> Photo:
    image = in_eight_bits(decoded.image)

    def resized(box: tuple[float, float, float, float], size: tuple[int, int]) -> Image.Image:
        small = image.resize(size, Image.Resampling.BILINEAR, box, reducing_gap=2)
        return in_srgb(small, decoded.profile)

    right, bottom = decoded.extent or image.size
    size = shrunk(*decoded.size, side)
    picture = resized((0, 0, right, bottom), size)
    rows, columns = picture_bars(np.asarray(picture))
    if (rows or columns) and not _drawn_on_nothing(image):
        left, top = right * columns / size[0], bottom * rows / size[1]
        size = shrunk(max(1, round(right - 2 * left)), max(1, round(bottom - 2 * top)), side)
        picture = resized((left, top, right - left, bottom - top), size)
    picture.getexif()[ExifTags.Base.Orientation] = decoded.orientation
    picture.info.clear()
    width, height = decoded.size[::-1] if decoded.orientation in SIDEWAYS else decoded.size
    return Photo(np.array(ImageOps.exif_transpose(picture)), width, height)


def _drawn_on_nothing(image: Image.Image) -> bool:
    """Whether any black around the picture is only the backdrop that it was given."""
    return image.mode == "RGBA" and np.asarray(image.crop((0, 0, 1, 1)))[0, 0, 3] == 0
