"""From a decoded frame to an upright sRGB picture with square pixels."""

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

from cotag.arrays import Picture
from cotag.media.hdr import tone_map
from cotag.media.header import Orientation

UNSPECIFIED_COLORSPACE = 2
# Players take untagged video with more lines than PAL for BT.709.
PAL_LINES = 576


class Renderer:
    """Makes pictures of one upright size in two steps, as most are dropped after the first."""

    def __init__(self, width: int, height: int, orientation: Orientation) -> None:
        self._size = (height, width) if orientation.transposed else (width, height)
        self._orientation = orientation
        self._field, self._scale, self._colour = (VideoReformatter() for _ in range(3))

    def shrink(self, image: av.VideoFrame) -> av.VideoFrame:
        """A copy of the final size that is cheap to make and to keep."""
        if image.colorspace == UNSPECIFIED_COLORSPACE and image.height > PAL_LINES:
            image.colorspace = Colorspace.ITU709
        if image.interlaced_frame:
            # Every other line: one field is one instant, where two would comb or ghost.
            lines = max(1, image.height // 2)
            image = self._field.reformat(image, height=lines, interpolation="POINT", threads=1)
        return self._scale.reformat(image, *self._size, interpolation="AREA", threads=1)

    def finish(self, small: av.VideoFrame) -> Picture:
        """The picture for a frame that `shrink` returned."""
        rgb = self._colour.reformat(small, format="rgb24", threads=1).to_ndarray()
        if table := tone_map(small.color_trc):
            rgb = np.asarray(Image.fromarray(rgb).filter(table))
        turn = self._orientation
        if turn.transposed:
            rgb = rgb.swapaxes(0, 1)
        return np.array(
            rgb[:: -1 if turn.flipped else 1, :: -1 if turn.mirrored else 1], np.uint8, order="C"
        )
