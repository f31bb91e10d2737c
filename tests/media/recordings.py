"""Sound files with known content, for the tests of any package."""

from fractions import Fraction

import av
import numpy as np

from cotag.media.decoding.video import open_container
from cotag.media.tracks import RATE, read_tracks


def tone(hertz, seconds, level=0.3):
    return np.float32(level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def write_sound(path, *tracks, codec="pcm_s16le", holes=()):
    """Write tracks of samples, or of channels × samples. The seconds in `holes` get no packets."""
    tracks = [np.atleast_2d(track) for track in tracks]
    with av.open(path, "w") as container:
        layouts = [{1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(track)] for track in tracks]
        streams = [container.add_stream(codec, RATE, layout=layout) for layout in layouts]
        for start in range(0, max(track.shape[1] for track in tracks), RATE):
            for stream, layout, track in zip(streams, layouts, tracks, strict=True):
                samples = np.float32(track[:, start : start + RATE].T.reshape(1, -1))
                if samples.size and start // RATE not in holes:
                    frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
                    frame.sample_rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
                    container.mux(stream.encode(frame))
        for stream in streams:
            container.mux(stream.encode())
    return path


def read_all(path, start=0.0, seconds=4):
    """Tracks × samples of a whole file."""
    with open_container(path) as container:
        return np.concatenate(list(read_tracks(container, start, seconds)), axis=1)
