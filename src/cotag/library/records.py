"""What a library takes and returns."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from fractions import Fraction
from pathlib import Path

from cotag.errors import CotagError
from cotag.media.kinds import Kind
from cotag.media.timecode import Timebase, nominal_rate
from cotag.media.video_format import VideoFormat

TAUGHT = "Taught"
"""The category of concepts that users add."""
Edge = tuple[str, str, float]
"""Two concepts and how strongly they travel together."""


@dataclass(frozen=True)
class Copy:
    """One of the places where a file's content lies. Its items' ids begin with its own `id`."""

    id: str
    path: Path
    online: bool
    changed: bool = False


@dataclass(frozen=True)
class MediaFile:
    """A video, photo or recording, at the best of the places where it is known to lie."""

    number: int
    """What `Library.file`, `metadata` and `transcript` take."""
    id: str
    kind: Kind
    path: Path
    disk: str
    """The mount point that the file was last seen under."""
    online: bool
    width: int
    height: int
    recorded: str | None
    """ISO 8601 on the local clock; a year, a month or a day if no more is known."""
    duration: Fraction | None = None
    """In seconds; None for a photo."""
    rate: Fraction | None = None
    """Frames a second."""
    codec: str | None = None
    timecode: str | None = None
    """That of its first frame, if it states one."""
    reel: str | None = None
    audio_channels: int = 0
    audio_rate: int = 0
    copies: tuple[Copy, ...] = field(default=(), kw_only=True)
    """All its places if it has several, first the one with its id."""
    format: VideoFormat | None = None
    changed: bool = False
    """Whether it lies at `path` with another size or time than it was indexed with."""

    def start_timecode(self) -> tuple[Timebase, int]:
        """How a video's frames are counted, and the number of its first."""
        track_rate = self.format.timecode_rate if self.format else None
        return Timebase.reading(self.timecode, nominal_rate(self.rate or Fraction(25)), track_rate)

    def timecode_at(self, seconds: float | None) -> str | None:
        """The source timecode at a time in a video, from zero if the file states none."""
        if seconds is None or self.kind != "video":
            return None
        timebase, origin = self.start_timecode()
        shown = timebase.smpte()
        frame = origin + round(Fraction(seconds) * timebase.rate)
        return shown.timecode(round(frame * shown.rate / timebase.rate) % (24 * shown.hour))


@dataclass(frozen=True)
class Match:
    """Why something is a hit."""

    source: str
    """`shows`, `said`, `text`, `name`, `keyword` or `place`."""
    snippet: str
    """The concept that is shown, or the words with their surroundings, as plain text."""


@dataclass(frozen=True)
class Hit:
    """An item, adjacent parts of one shot, a sentence, on-screen text, or a file found by name.

    Times are seconds from the file's first frame.
    """

    id: str
    """The item's id; for several, that of the best. Sentences in one item share it."""
    file: MediaFile
    start: float | None
    end: float | None
    """Exclusive. Both times are None for a photo."""
    score: float
    """From 0 to 1."""
    label: bool | None = None
    """The user's judgement of this item for the concept searched, if there is one."""
    matched: tuple[Match, ...] = ()
    """Why it is a hit."""
    duplicates: tuple[str, ...] = ()
    """The ids of the other matching items that it stands for: a burst, or near-duplicates."""

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def timecode(self) -> str | None:
        """The source timecode of its first frame, if its file has timecode."""
        return self.file.timecode_at(self.start) if self.file.timecode else None


@dataclass(frozen=True)
class ListEntry(Hit):
    """A hit on a list, with a range of its own."""

    entry: int = field(kw_only=True)
    """Its number in the library, which stays as the entry is moved or trimmed."""


@dataclass(frozen=True)
class ListReport:
    """One import of lists."""

    lists: tuple[str, ...]
    added: int
    waiting: int
    """Entries of files that the library lacks. They show once those are indexed."""


@dataclass(frozen=True)
class Tag:
    """A concept that cotag asserts of an item."""

    concept: str
    score: float
    label: bool | None
    """The user's judgement, if there is one."""


@dataclass(frozen=True)
class TaggedItem:
    """An item with its tags, the surest first."""

    id: str
    file: MediaFile
    start: float | None
    end: float | None
    tags: tuple[Tag, ...]


@dataclass(frozen=True)
class Filters:
    """Limits on a search or an export.

    Parameters
    ----------
    folder : Path, optional
        Only files under it.
    kind : "photo", "video" or "sound", optional
    since, until : date or str, optional
        Recording dates, both included; as text, "2016", "2016-07" or "2016-07-14".
    min_duration, max_duration : float, optional
        A hit's length in seconds. Photos are left out.
    per_file : int, optional
        The most hits from one file.
    min_score : float, optional
    min_rating : int, optional
        Stars; 0 leaves out only the rejected.
    camera : str, optional
        Some words of a camera's name.
    place : str, optional
        A town, a region or a country, or several of them with commas.

    Examples
    --------
    >>> Filters(kind="video", since="2016", place="Lisbon").since
    '2016'
    """

    folder: Path | None = None
    kind: Kind | None = None
    since: date | str | None = None
    until: date | str | None = None
    min_duration: float | None = None
    max_duration: float | None = None
    per_file: int | None = None
    min_score: float | None = None
    min_rating: int | None = None
    camera: str | None = None
    place: str | None = None

    def __post_init__(self) -> None:
        for day in filter(None, (self.since, self.until)):
            date_prefix(day)


def date_prefix(day: date | str) -> str:
    """A day, a month or a year as ISO 8601 starts it.

    >>> date_prefix("2016-7"), date_prefix(date(1965, 7, 14))
    ('2016-07', '1965-07-14')
    """
    if isinstance(day, date):
        return day.isoformat()[:10]
    for form, length in (("%Y-%m-%d", 10), ("%Y-%m", 7), ("%Y", 4)):
        with suppress(ValueError):
            return datetime.strptime(str(day).strip(), form).isoformat()[:length]
    raise CotagError(f'"{day}" is not a date; write it as 2016, 2016-07 or 2016-07-14')


def undated_note(count: int) -> str:
    """What to tell a user of the number from `Library.undated`."""
    files = "1 file has no date and was" if count == 1 else f"{count:,} files have no date and were"
    return f"{files} left out."


@dataclass(frozen=True)
class Facets:
    """The values that a library's files have for the filters, each with its number of files."""

    folders: dict[Path, int]
    """Those that hold media themselves, in order of name."""
    places: dict[str, int]
    """As `Paris, Île-de-France, France`, the commonest first."""
    cameras: dict[str, int]
    first_date: str | None
    last_date: str | None
    undated: int


@dataclass(frozen=True)
class ConceptSummary:
    """A concept of the lexicon, with the numbers of items tagged and judged."""

    name: str
    category: str
    synonyms: tuple[str, ...]
    tagged: int
    yes: int
    no: int

    @property
    def taught(self) -> bool:
        """Whether a user added it, and so can rename, merge and delete it."""
        return self.category == TAUGHT


@dataclass(frozen=True)
class LabelReport:
    """One import or correction. `batch` is what `Library.undo` takes."""

    batch: int
    yes: int
    no: int
    new_concepts: tuple[str, ...] = ()
    unknown_ids: tuple[str, ...] = ()
    waiting: int = 0
    """Labels of files that the library lacks. They apply once those are indexed."""
    withdrawn: int = 0
    concepts: tuple[str, ...] = ()
    """The concepts, or the corrected searches, that it is about."""
    source: str = ""
    """The table's name, "correction", "new concept", or what was renamed, merged or deleted."""


@dataclass(frozen=True)
class Explanation:
    """How an item's score came about.

    In log-odds, `picture`, `influences`, `others` and `learned` add up to the step from `raw` to
    `score`, unless the item has a `label`, which is then its score.
    """

    concept: str
    raw: float
    """The score with context off."""
    score: float
    label: bool | None
    influences: tuple[tuple[str, float], ...]
    """Other concepts that raised (above 0) or lowered the score, the strongest first."""
    learned: float
    """What the user's labels of other items, or of other concepts, added."""
    picture: float
    """What a closer look at the picture added: its regions, and what else they could be."""
    others: float
    """What the concepts beyond `influences` added."""
    region: tuple[tuple[bool, ...], ...] | None
    """A grid over the whole picture, true where the concept seems to be."""
    sentence: str


@dataclass(frozen=True)
class Problem:
    """A file that could not be read, or only in part."""

    path: Path
    cause: str
    partial: bool

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}" + (" (indexed in part)" if self.partial else "")


@dataclass(frozen=True)
class Stranded:
    """Labels and list entries of what a file showed before it changed. They are kept."""

    path: Path
    labels: int
    entries: int

    def __str__(self) -> str:
        return (
            f"{self.path}: its pictures changed, so {self.labels:,} of its labels and "
            f"{self.entries:,} of its list entries could not follow; "
            "they apply again if the earlier file is indexed"
        )


@dataclass
class IndexReport:
    """Each file found is counted once: indexed, unchanged, recognised, a companion or failed."""

    indexed: int = 0
    """Files that were new or had changed."""
    items: int = 0
    """The items of those files."""
    unchanged: int = 0
    recognised: int = 0
    """Files whose content the library had under another path or time: moves and copies."""
    provisional: int = 0
    """Offline files that a change of model had to embed from their thumbnails."""
    unsupported: dict[str, int] = field(default_factory=dict)
    """The number of other files, by suffix."""
    problems: list[Problem] = field(default_factory=list)
    companions: int = 0
    """Proxies, thumbnails and halves of pairs, which belong to an original and are no items."""
    stranded: list[Stranded] = field(default_factory=list)
    extracted: dict[str, int] = field(default_factory=dict)
    """The number of files that each further extractor has read."""
    waiting: dict[str, str] = field(default_factory=dict)
    """The extractors that could not run, each with the reason."""
    stopped: bool = False
    """Whether `Library.stop_indexing` cut the run short."""

    @property
    def usable(self) -> int:
        """How many of the files found the library now holds."""
        return self.indexed + self.unchanged + self.recognised


@dataclass(frozen=True)
class Activity:
    """The state of an `index` that is running now."""

    done: int
    total: int
    seconds_left: float | None
    stage: str = ""


@dataclass(frozen=True)
class IndexedFolder:
    """A folder that was given to `index`, with the patterns of what to leave out."""

    path: Path
    exclude: tuple[str, ...] = ()
    watched: bool = False
    """Whether a running `cotag serve` indexes its new files by itself."""


@dataclass(frozen=True)
class Info:
    """What a library holds."""

    folder: Path
    model: str | None
    photos: int
    videos: int
    items: int
    hours: float
    concepts: int
    labels: int
    offline: dict[str, int]
    """The number of files that cannot be reached, by the disk or folder they need."""
    problems: tuple[Problem, ...]
    activity: Activity | None
    stranded: tuple[Stranded, ...] = ()
    sounds: int = 0
    """The files that have only sound."""
