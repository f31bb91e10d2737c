"""How far a run is: told to its caller, and noted in the library for other processes."""

import time
from collections.abc import Collection, Iterable

from cotag.library.records import Activity
from cotag.library.store.database import Store
from cotag.library.store.settings import ACTIVITY
from cotag.media.walk import MediaPath
from cotag.progress import Progress

NOTE_SECONDS = 2
UNITS = {"photo": "photos", "video": "video (MB)", "sound": "sound (MB)"}


def _work(media: MediaPath) -> float:
    """A photo takes about as long as a megabyte of video."""
    return 1 if media.kind == "photo" else media.size / 1e6


class ProgressTracker:
    """Counts photos, and megabytes of video, under the name of a task such as "Indexing"."""

    def __init__(
        self, store: Store, task: str, files: Collection[MediaPath], progress: Progress
    ) -> None:
        self._store, self._task, self._progress = store, task, progress
        self._files, self._finished = len(files), 0
        self._total = {media.kind: 0.0 for media in files}
        self._done = self._total.copy()
        for media in files:
            self._total[media.kind] += _work(media)
        self._shares: dict[MediaPath, float] = {}
        self._start, self._noted = time.monotonic(), -float("inf")
        self.finish([])

    def on_share(self, media: MediaPath, share: float) -> None:
        """Note, from any thread, how much of a file is decoded."""
        self._shares[media] = share

    def finish(self, files: Iterable[MediaPath]) -> None:
        """Count files as done, and report."""
        for media in files:
            self._shares.pop(media, None)
            self._done[media.kind] += _work(media)
            self._finished += 1
        done = self._done.copy()
        for media, share in self._shares.copy().items():
            done[media.kind] += share * _work(media)
        for kind, total in self._total.items():
            self._progress(f"{self._task} {UNITS[kind]}", min(done[kind], total), total)
        if (now := time.monotonic()) - self._noted >= NOTE_SECONDS:
            self._noted, work = now, sum(done.values())
            left = (
                max(sum(self._total.values()) / work - 1, 0) * (now - self._start) if work else None
            )
            ACTIVITY.set(self._store, Activity(self._finished, self._files, left, self._task))
