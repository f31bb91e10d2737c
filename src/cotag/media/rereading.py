"""Going back for the few skipped frames among which a cut lies."""

import itertools
from collections.abc import Iterator
from fractions import Fraction

from cotag.media.video import Frame, Video, open_video


class Rereader:
    """A second reader of a video, opened on first use, which only ever moves forward."""

    def __init__(self, video: Video) -> None:
        self._leader = video
        self._video: Video | None = None
        self._frames: Iterator[Frame] | None = None

    def frames(self, after: Fraction, before: Fraction) -> list[Frame]:
        """The frames that begin strictly between two times; none if they cannot be found."""
        if self._video is None:
            self._video = self._leader.cleanup.enter_context(open_video(self._leader.path))
            self._video.stream.cctx.options["skip_loop_filter"] = "all"
        video = self._video
        keyframe = video.stream.index_entries.search_timestamp
        # Going on is quicker than starting again from the same keyframe.
        if self._frames and keyframe(video.stamp(after)) <= keyframe(video.stamp(video.position)):
            video.skip_until(after)
        else:
            self._frames = video.seek(self._leader.origin or Fraction(0), after)
        early = itertools.takewhile(lambda frame: frame.start < before, self._frames or ())
        return [frame for frame in early if frame.start > after]
