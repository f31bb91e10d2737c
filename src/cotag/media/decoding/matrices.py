"""Giving every frame a colour matrix that FFmpeg's scaler can convert from."""

import av
import numpy as np
from av.video.reformatter import ColorRange

from cotag.media.decoding.header import PAL_LINES

# The numbers are those of ITU-T H.273.
BT709, BT601, YCGCO, BT2020 = 1, 6, 8, 9
CONVERTIBLE = (BT709, 4, 5, BT601, 7, BT2020)
# Constant luminance and ICtCp come close to the ordinary matrix of BT.2020.
WIDE_GAMUT = (10, 14)
BT2020_PRIMARIES = 9
YCGCO_TO_RGB = np.array([[1, 1, 1], [-1, 1, -1], [1, 0, -1]], np.float32)


def with_known_matrix(image: av.VideoFrame) -> av.VideoFrame:
    """The frame, retagged with the nearest matrix that can be converted, or turned into RGB."""
    if image.colorspace in CONVERTIBLE or image.format.is_rgb:
        return image
    # YCgCo is made for full-size chroma. On other video the tag is an encoder's mistake.
    if image.colorspace == YCGCO and "444" in image.format.name:
        return _from_ycgco(image)
    if image.colorspace in WIDE_GAMUT or image.color_primaries == BT2020_PRIMARIES:
        image.colorspace = BT2020
    else:
        # As players guess for untagged video.
        image.colorspace = BT709 if image.height > PAL_LINES else BT601
    return image


def _from_ycgco(image: av.VideoFrame) -> av.VideoFrame:
    # The scaler only changes the depth and the range here, for which any matrix serves.
    image.colorspace = BT709
    planes = image.reformat(format="yuv444p", dst_color_range=ColorRange.JPEG).to_ndarray()
    rgb = (np.moveaxis(planes, 0, -1) - np.array([0, 128, 128], np.float32)) @ YCGCO_TO_RGB
    converted = av.VideoFrame.from_ndarray(rgb.clip(0, 255).astype(np.uint8), "rgb24")
    converted.pts, converted.duration = image.pts, image.duration
    converted.color_trc = image.color_trc
    return converted
