"""Small clips with known shots, for the tests of any package.

write_shots(tmp_path / "a.mp4", [30, 20, 25])        # cuts at frames 30 and 50
write_video(tmp_path / "b.mov", pan(scene(1), 50), codec="prores_ks", audio=True)
"""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

SIZE = (160, 96)
SAMPLE_RATE = 48_000
# Types of a picture in a JPEG, from CIPA DC-007.
LARGE_THUMBNAIL, STEREO = 0x010002, 0x020002
CODECS = {".webm": "libvpx", ".mpg": "mpeg1video", ".avi": "mpeg4", ".mxf": "mpeg2video"}
AUDIO_CODECS = {".webm": "libopus", ".mpg": "mp2", ".avi": "mp2", ".mxf": "pcm_s16le"}
CODEC_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx": {"deadline": "realtime", "b": "1M"},
}


def scene(seed, size=SIZE):
    """An RGB picture with colour and detail at several scales, unlike that of any other seed."""
    random = np.random.default_rng(seed)
    picture = np.full((size[1], size[0], 3), random.uniform(90, 160, 3))
    for cell, strength in (48, 0.5), (16, 0.45), (5, 0.25):
        noise = random.integers(0, 256, (size[1] // cell + 2, size[0] // cell + 2, 3), np.uint8)
        layer = Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)
        picture += strength * (np.asarray(layer) - 128.0)
    return picture.clip(0, 255).astype(np.uint8)


def pan(picture, count, speed=1):
    """`count` frames in which the picture slides by `speed` pixels a frame."""
    return [np.roll(picture, -round(speed * index), axis=1) for index in range(count)]


def dissolve(first, second, count):
    """`count` blends that lead from one picture to the other."""
    shares = np.linspace(0, 1, count + 2)[1:-1]
    return [((1 - share) * first + share * second).round().astype(np.uint8) for share in shares]


def distance(first, second):
    """The mean absolute difference of two pictures; about 40 for two scenes."""
    return np.abs(np.asarray(first, float) - np.asarray(second)).mean()


def write_shots(path, lengths, *, seed=0, size=SIZE, **options):
    """Write a video of slowly moving shots with these numbers of frames, and return its path."""
    scenes = [scene(1000 * seed + number, size) for number in range(len(lengths))]
    frames = [f for still, n in zip(scenes, lengths, strict=True) for f in pan(still, n, 0.2)]
    return write_video(path, frames, **options)


def write_video(
    path,
    pictures,
    *,
    rate=25,
    codec=None,
    pixels=None,
    times=None,
    audio=False,
    metadata=None,
    muxer=None,
    options=None,
    prepare=None,
):
    """Encode RGB pictures or `av.VideoFrame`s, and return the path.

    `times` gives each frame's start in seconds. `metadata` goes on the video stream, as in
    `{"timecode": "01:00:00:00"}`. `muxer` and `options` are the container's and the encoder's
    options, and `prepare(stream)` may set anything else. `audio` adds a stereo tone.
    """
    codec = codec or CODECS.get(path.suffix, "libx264")
    frames = [
        p if isinstance(p, av.VideoFrame) else av.VideoFrame.from_ndarray(p, "rgb24")
        for p in pictures
    ]
    tick = Fraction(1, 1000) if times else 1 / Fraction(rate)
    with av.open(path, "w", container_options=muxer) as container:
        stream = container.add_stream(codec, rate, CODEC_OPTIONS.get(codec, {}) | (options or {}))
        encoder = stream.cctx
        encoder.width, encoder.height = frames[0].width, frames[0].height
        encoder.pix_fmt = pixels or ("yuv422p10le" if "prores" in codec else "yuv420p")
        encoder.time_base, encoder.thread_count = tick, 1
        stream.metadata.update(metadata or {})
        if prepare:
            prepare(stream)
        if audio:
            _add_tone(container, AUDIO_CODECS.get(path.suffix, "aac"), len(frames) / rate)
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = round(times[index] / tick) if times else index, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def with_second_picture(first, second, kind, **options):
    """The bytes of a multi-picture JPEG of two Pillow images. `kind` is the second's type."""
    file = io.BytesIO()
    first.save(file, "MPO", save_all=True, append_images=[second], **options)
    data = bytearray(file.getvalue())
    # Pillow leaves the type undefined, in the second entry of the index.
    entry = data.index(b"MPF\0") + 70
    data[entry : entry + 4] = kind.to_bytes(4, "little")
    return bytes(data)


def _add_tone(container, codec, seconds):
    stream = container.add_stream(codec, SAMPLE_RATE, layout="stereo")
    wave = 0.3 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE)
    frame = av.AudioFrame.from_ndarray(np.float32([wave, wave]), "fltp", "stereo")
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    container.mux(stream.encode(frame) + stream.encode())
