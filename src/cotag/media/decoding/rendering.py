"""From a decoded frame to an upright sRGB picture with square pixels."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from cotag.arrays import Picture
from cotag.media.colour import in_srgb, tone_map
from cotag.media.decoding.header import Orientation


class FrameRenderer:
    """Makes pictures of one upright size from frames of any size and pixel format."""

    def __init__(self, width: int, height: int, orientation: Orientation) -> None:
        self._size = (height, width) if orientation.transposed else (width, height)
        self._orientation = orientation
        self._field, self._scale = VideoReformatter(), VideoReformatter()

    def __call__(self, image: av.VideoFrame) -> Picture:
        if image.interlaced_frame:
            # Every other line: one field is one instant, where two would comb or ghost.
            lines = max(1, image.height // 2)
            image = self._field.reformat(image, height=lines, interpolation="POINT", threads=1)
        alpha = any(component.is_alpha for component in image.format.components)
        pixels = "rgba" if alpha else "rgb24"
        small = self._scale.reformat(image, *self._size, pixels, interpolation="AREA", threads=1)
        rgb = small.to_ndarray()
        if alpha:
            rgb = np.asarray(in_srgb(Image.fromarray(rgb)))
        if table := tone_map(image.color_trc):
            rgb = np.asarray(Image.fromarray(rgb).filter(table))
        turn = self._orientation
        if turn.transposed:
            rgb = rgb.swapaxes(0, 1)
        rgb = rgb[:: -1 if turn.flipped else 1, :: -1 if turn.mirrored else 1]
        return np.ascontiguousarray(rgb, np.uint8)
