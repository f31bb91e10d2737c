"""Bringing pixels of any depth, colour space and transparency to 8-bit sRGB."""

import io
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageFilter

from cotag.arrays import Floats

NEARLY_WHITE = 223
# Floating-point pictures whose highlights lie in this range were made with 1 for white.
UNIT_HIGHLIGHTS = 0.1, 1.0

LUT_SIZE = 33
# BT.2408: the brightness of white paper, in cd/m².
REFERENCE_WHITE = 203
# Light up to this share of reference white is kept; all above is pressed into what is left.
KNEE = 0.5
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])


def from_samples(samples: NDArray[Any]) -> Image.Image:
    """An 8-bit image from rows × columns of grey or RGB samples, with or without alpha."""
    samples = samples.reshape(*samples.shape[:2], -1)[..., :4]
    if samples.dtype != np.uint8:
        colours = 1 if samples.shape[2] < 3 else 3
        levels = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0)
        levels[..., :colours] *= 255 / _white(levels[..., :colours], samples.dtype.kind == "f")
        levels[..., colours:] *= 255 / (levels[..., colours:].max(initial=0) or 1)
        samples = levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8)
    return Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples)


def _white(levels: Floats, floating: bool) -> float:
    """The level that stands for white."""
    top = float(levels.max())
    if floating:
        # A few lamps or hot pixels would leave the rest dark.
        step = 1 + min(levels.shape[:2]) // 500
        top = float(np.quantile(levels[::step, ::step], 0.995)) or top
        return 1 if top <= 0 or UNIT_HIGHLIGHTS[0] < top <= UNIT_HIGHLIGHTS[1] else top
    # A sensor of up to 14 bits fills only the lower bits.
    return max(top, 1) if top < 2**14 else max(top, 2**16 - 1)


def in_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that resizes smoothly."""
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow would clip these at 255.
        return from_samples(np.asarray(image))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def in_srgb(image: Image.Image, profile: bytes | None = None) -> Image.Image:
    """An 8-bit image as RGB, laid on a backdrop if it is transparent, with its profile applied."""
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


def _pq_light(signal: Floats) -> Floats:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return 10_000 * ratio ** (1 / 0.1593017578125)


def _hlg_light(signal: Floats) -> Floats:
    """As on a display of 1,000 cd/m²."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    light: Floats = 1000 * scene * (scene @ BT2020_LUMINANCE)[:, None] ** 0.2
    return light


# By their numbers in ITU-T H.273.
LIGHT = {16: _pq_light, 18: _hlg_light}


@cache
def tone_map(transfer: int) -> ImageFilter.Color3DLUT | None:
    """The filter that brings RGB with this transfer function to sRGB, or None if it is not HDR."""
    if transfer not in LIGHT:
        return None
    # In Pillow's tables red changes fastest.
    signal = np.indices((LUT_SIZE,) * 3).reshape(3, -1).T[:, ::-1] / (LUT_SIZE - 1)
    light = np.maximum(LIGHT[transfer](signal) / REFERENCE_WHITE @ BT2020_TO_BT709.T, 0)
    # Scaling the three channels alike keeps the hue of highlights.
    peak = np.maximum(light.max(axis=1, keepdims=True), KNEE)
    light *= (KNEE + (1 - KNEE) * np.tanh((peak - KNEE) / (1 - KNEE))) / peak
    srgb = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(LUT_SIZE, srgb.astype(np.float32))
