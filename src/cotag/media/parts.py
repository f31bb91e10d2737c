"""Splitting shots into parts where the picture changes, each with its keyframe."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import av

from cotag.arrays import Picture
from cotag.media.changes import Changes
from cotag.media.geometry import shrunk
from cotag.media.keyframes import Candidates, Repeats
from cotag.media.pictures import Renderer
from cotag.media.moments import SHORTEST_SHOT, Moment, moments
from cotag.media.video import Frame, Video

# Deblocking is skipped where pictures are shrunk to less than this share, which hides the blocks.
ROUGH_SCALE = 1 / 3


@dataclass(frozen=True)
class Part:
    """A shot, or a stretch of one. Times are seconds from the first frame; shots count from 0."""

    shot: int
    start: Fraction
    end: Fraction
    key_time: Fraction
    picture: Picture
    repeats: int | None
    """The index of an earlier part of this video with practically the same keyframe."""


def read_parts(video: Video, side: int) -> Iterator[Part]:
    """The parts of an open video, from one decoding. They follow on without gaps.

    A keyframe's shorter side is at most `side`.
    """
    width, height = shrunk(video.info.width, video.info.height, side)
    renderer, repeats = Renderer(width, height, video.orientation), Repeats()

    def sample(frame: Frame) -> av.VideoFrame | None:
        """Keep the frame that is on screen at each tick, which leaves no shot without one."""
        on_tick = -frame.start % SHORTEST_SHOT < frame.end - frame.start
        return renderer.shrink(frame.image) if on_tick else None

    judged = moments(video, rough=height < ROUGH_SCALE * video.info.height, keep=sample)
    start = Fraction(0)
    for shot, end, candidates in _stretches(judged):
        key_time, picture = candidates.best(renderer)
        yield Part(shot, start, end, key_time, picture, repeats.find(picture))
        start = end


def _stretches(judged: Iterator[Moment]) -> Iterator[tuple[int, Fraction, Candidates]]:
    """Each part's shot, end and samples."""
    shot, end = 0, Fraction(0)
    changes, candidates = Changes(), Candidates()
    for moment in judged:
        if moment.begins_shot:
            candidates.add(changes.pending)
            yield shot, moment.start, candidates
            shot, changes, candidates = shot + 1, Changes(), Candidates()
        end = moment.end
        if moment.image is None:
            continue
        if not moment.steady:
            candidates.add_last_resort(moment)
            continue
        decided, changed = changes.see(moment)
        if changed:
            yield shot, decided[0].start, candidates
            candidates = Candidates()
        candidates.add(decided)
    candidates.add(changes.pending)
    yield shot, end, candidates
