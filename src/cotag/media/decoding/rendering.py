"""From a decoded frame to an upright sRGB picture with square pixels, HDR tone-mapped."""

from functools import cache

import av
import numpy as np
from av.video.reformatter import Colorspace, ColorTrc, VideoReformatter
from PIL import Image, ImageFilter

from cotag.arrays import Floats, Picture
from cotag.media.decoding.header import PAL_LINES, Orientation

UNSPECIFIED_COLORSPACE = 2

LUT_SIZE = 33
# BT.2408: the brightness of white paper, in cd/m².
REFERENCE_WHITE = 203
# Light up to this share of reference white is kept; all above is pressed into what is left.
KNEE = 0.5
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])


class FrameRenderer:
    """Makes pictures of one upright size from frames of any size and pixel format."""

    def __init__(self, width: int, height: int, orientation: Orientation) -> None:
        self._size = (height, width) if orientation.transposed else (width, height)
        self._orientation = orientation
        self._field, self._scale = VideoReformatter(), VideoReformatter()

    def __call__(self, image: av.VideoFrame) -> Picture:
        # Players take untagged high definition for BT.709.
        if image.colorspace == UNSPECIFIED_COLORSPACE and image.height > PAL_LINES:
            image.colorspace = Colorspace.ITU709
        if image.interlaced_frame:
            # Every other line: one field is one instant, where two would comb or ghost.
            lines = max(1, image.height // 2)
            image = self._field.reformat(image, height=lines, interpolation="POINT", threads=1)
        small = self._scale.reformat(image, *self._size, "rgb24", interpolation="AREA", threads=1)
        rgb = small.to_ndarray()
        if table := tone_map(image.color_trc):
            rgb = np.asarray(Image.fromarray(rgb).filter(table))
        turn = self._orientation
        if turn.transposed:
            rgb = rgb.swapaxes(0, 1)
        rgb = rgb[:: -1 if turn.flipped else 1, :: -1 if turn.mirrored else 1]
        return np.ascontiguousarray(rgb, np.uint8)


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


LIGHT = {ColorTrc.SMPTE2084.value: _pq_light, ColorTrc.ARIB_STD_B67.value: _hlg_light}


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
