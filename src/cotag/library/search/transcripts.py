"""One transcript of a file, from its subtitles and from what Whisper heard."""

from bisect import bisect
from itertools import accumulate

from cotag.extractors.passages import Passage, shared_seconds
from cotag.library.store import passages
from cotag.library.store.database import Store


def transcript(store: Store, file: int) -> list[Passage]:
    """The subtitles that have timed words, and what was heard where they have nothing."""
    stored = passages.of_file(store, file, "said")
    subtitles = [each for each in stored.get("subtitles", []) if each.words]
    subtitles.sort(key=lambda passage: passage.start or 0)
    starts = [each.start or 0 for each in subtitles]
    latest_ends = list(accumulate((each.end or 0 for each in subtitles), max))

    def is_subtitled(heard: Passage) -> bool:
        start, end = heard.start or 0, heard.end or 0
        near = subtitles[bisect(latest_ends, start) : bisect(starts, end)]
        return shared_seconds(near, start, end) > (end - start) / 2

    heard = [each for each in stored.get("speech", []) if not is_subtitled(each)]
    return sorted(subtitles + heard, key=lambda passage: passage.start or 0)
