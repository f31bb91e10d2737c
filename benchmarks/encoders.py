"""Writing footage as editing programs, cameras and phones do."""

import itertools
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from benchmarks.timing import CACHE
from cotag.output import replacing

RATE = 25
# The deviation of a sensor's noise, in levels of 255.
NOISE = 2


@dataclass(frozen=True)
class Encoding:
    codec: str
    suffix: str
    pixels: str
    bits: float | None
    """Bits a pixel, or None for the codec's own choice."""
    options: dict[str, str]


def _h264(bits, parameters=""):
    options = {"preset": "superfast", "x264-params": parameters}
    return Encoding("libx264", ".mp4", "yuv420p", bits, options)


def _hevc(bits, parameters=""):
    options = {"preset": "ultrafast", "x265-params": f"log-level=none:{parameters}"}
    return Encoding("libx265", ".mp4", "yuv420p", bits, options)


# The presets are the fastest that still use deblocking and arithmetic coding, as real files do.
# "h264" and "hevc" have B-frames, and an intra frame at most cuts. The others, like a camera's
# encoder, put intra frames at the interval in their name, whatever the picture does.
ENCODINGS = {
    "h264": _h264(0.1),
    "h264-0.5s": _h264(0.3, "keyint=12:scenecut=0:bframes=2:b-adapt=0:b-pyramid=0"),
    "h264-1s": _h264(0.2, "keyint=25:scenecut=0:bframes=0"),
    "h264-2s": _h264(0.2, "keyint=50:scenecut=0:bframes=0"),
    "hevc": _hevc(0.06),
    "hevc-1s": _hevc(0.12, "keyint=25:scenecut=0:bframes=0"),
    "mpeg2": Encoding("mpeg2video", ".mpg", "yuv420p", 0.4, {"bf": "2", "g": "12"}),
    "prores": Encoding("prores", ".mov", "yuv422p10le", None, {"profile": "2"}),
    "dnxhr": Encoding("dnxhd", ".mov", "yuv422p", None, {"profile": "dnxhr_sq"}),
}


def encode(path, images, size, name, *, noisy=False):
    """Enlarge Pillow images to `size` and write them in one of `ENCODINGS`."""
    encoding = ENCODINGS[name]
    CACHE.mkdir(exist_ok=True)
    scaler, random = VideoReformatter(), np.random.default_rng(0)
    noise = random.normal(0, NOISE, 2 * size[0] * size[1]).round().astype(np.int8).view(np.uint8)
    with replacing(path) as scratch, av.open(scratch, "w") as container:
        stream = container.add_stream(encoding.codec, RATE, encoding.options)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = *size, encoding.pixels
        stream.cctx.thread_type = "AUTO"
        if encoding.bits:
            stream.cctx.bit_rate = round(encoding.bits * size[0] * size[1] * RATE)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
            pixels = "yuv420p" if noisy else encoding.pixels
            frame = scaler.reformat(frame, *size, pixels, dst_colorspace="ITU601", threads=1)
            if noisy:
                # Video range leaves room for the noise at both ends.
                luma = np.frombuffer(frame.planes[0], np.uint8)
                luma += noise[random.integers(len(noise) - len(luma)) :][: len(luma)]
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def repeated(path, times):
    """The path of a video that plays another several times, made without encoding it again."""
    longer = path.with_stem(f"{path.stem}-x{times}")
    if longer.exists():
        return longer
    with av.open(path) as source, replacing(longer) as scratch, av.open(scratch, "w") as output:
        original = source.streams.video[0]
        copy = output.add_stream_from_template(original, opaque=True)
        for turn in range(times):
            source.seek(0)
            for packet in itertools.takewhile(lambda packet: packet.size, source.demux(original)):
                packet.pts += turn * original.duration
                packet.dts += turn * original.duration
                packet.stream = copy
                output.mux(packet)
    return longer
