"""Splitting shots into parts where the picture changes, each with its keyframe."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from cotag.arrays import Picture
from cotag.media.changes import LASTING, Changes
from cotag.media.geometry import shrunk
from cotag.media.keyframes import Candidates, Repeats
from cotag.media.moments import SHORTEST_SHOT, Moment, moments
from cotag.media.pictures import Renderer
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
    render, repeats = Renderer(width, height, video.orientation), Repeats()

    def sample(frame: Frame) -> Picture | None:
        """Keep the frame that is on screen at each tick, which leaves no shot without one."""
        on_tick = -frame.start % SHORTEST_SHOT < frame.end - frame.start
        return render(frame.image) if on_tick else None

    judged = moments(video, rough=height < ROUGH_SCALE * video.info.height, keep=sample)
    for shot, start, end, candidates in _stretches(judged):
        key_time, picture = candidates.best()
        yield Part(shot, start, end, key_time, picture, repeats.find(picture))


def _stretches(judged: Iterator[Moment]) -> Iterator[tuple[int, Fraction, Fraction, Candidates]]:
    """Each part's shot, start, end and samples."""
    shot, start, end = 0, Fraction(0), Fraction(0)
    changes, candidates = Changes(), Candidates()
    for moment in judged:
        if moment.begins_shot:
            candidates.add(changes.pending)
            yield shot, start, moment.start, candidates
            shot, start = shot + 1, moment.start
            changes, candidates = Changes(), Candidates()
        end = moment.end
        if moment.picture is None:
            continue
        if not moment.steady:
            candidates.add_last_resort(moment)
            continue
        decided, changed = changes.see(moment)
        if changed:
            # What a shot shows for an instant before it settles gets no part of its own.
            if decided[0].start - start >= LASTING:
                yield shot, start, decided[0].start, candidates
                start = decided[0].start
            candidates = Candidates()
        candidates.add(decided)
    candidates.add(changes.pending)
    yield shot, start, end, candidates
