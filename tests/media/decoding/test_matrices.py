import av
import numpy as np
import pytest

from cotag.media import open_video, read_parts
from tests.media.clips import distance, scene, write_video

A = scene(1)


def keyframe(path, frames, matrix, **options):
    def tag(stream):
        stream.cctx.colorspace = matrix

    with open_video(write_video(path, frames, prepare=tag, **options)) as video:
        (part,) = read_parts(video, 96)
    return part.picture


@pytest.mark.parametrize("matrix", range(1, 18))
def test_every_matrix_gives_a_picture(tmp_path, matrix):
    frame = av.VideoFrame.from_ndarray(A, "rgb24").reformat(format="yuv420p")
    assert distance(keyframe(tmp_path / "a.mp4", [frame], matrix), A) < 10


def test_ycgco_is_converted_by_its_definition(tmp_path):
    red, green, blue = np.moveaxis(A / 255, -1, 0)
    luma, cg, co = (red + 2 * green + blue) / 4, (2 * green - red - blue) / 4, (red - blue) / 2
    planes = np.uint8(np.round([16 + 219 * luma, 128 + 224 * cg, 128 + 224 * co]))
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
    options = {"pixels": "yuv444p", "options": {"crf": "1"}}
    assert distance(keyframe(tmp_path / "a.mp4", [frame], 8, **options), A) < 2
