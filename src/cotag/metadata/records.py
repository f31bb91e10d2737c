"""What is known of a file from its metadata."""

from dataclasses import dataclass, field

Position = tuple[float, float]
"""Latitude and longitude, in degrees north and east."""


@dataclass(frozen=True)
class Keyword:
    """A user's keyword: `Places|Kitchen` has the name Kitchen and the parent Places."""

    name: str
    parents: tuple[str, ...] = ()
    unattributed: bool = False
    """It stands only in a sidecar's flat list, where cotag 0.1 also wrote its tags."""


@dataclass(frozen=True)
class Location:
    """A place by its names. The district is a part of the town, or a spot in it."""

    district: str | None = None
    town: str | None = None
    region: str | None = None
    country: str | None = None
    time_zone: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The names that are known, from the smallest to the country."""
        return tuple(filter(None, (self.district, self.town, self.region, self.country)))


@dataclass(frozen=True)
class Metadata:
    """What a file and its sidecars say. The keywords are the user's, without cotag's tags."""

    keywords: tuple[Keyword, ...] = ()
    title: str | None = None
    caption: str | None = None
    creator: str | None = None
    people: tuple[str, ...] = ()
    rating: int | None = None
    """1 to 5 stars, 0 for none, or -1 for a rejected picture."""
    camera: str | None = None
    recorded: str | None = None
    """ISO 8601 on the local clock; a year, a month or a day if no more is known."""
    position: Position | None = None
    place: Location = field(default_factory=Location)
    """Where it was recorded: as the file names it, and else from its position."""
    place_names: tuple[str, ...] = ()
    """Both the file's names for the place and the gazetteer's."""
    problems: tuple[str, ...] = ()
    """Why a sidecar could not be read."""


@dataclass(frozen=True)
class SidecarTemplate:
    """All that a file holds, as the XMP from which a new sidecar starts."""

    document: bytes
    """Everything but the keywords, with a place for them."""
    lists: dict[str, list[str]]
    """The user's keywords, by the property that lists them."""
