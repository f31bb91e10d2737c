"""The local time of recording, from the several dates that a file may state."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from cotag.metadata.xmp import Properties

# From the surest sign of the recording to the day of an edit.
RECORDED = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmpDM:shotDate")
DIGITISED = ("exif:DateTimeDigitized", "xmp:CreateDate")
EDITED = ("tiff:DateTime", "xmp:ModifyDate")
# ISO 8601, EXIF's 2009:07:14 10:20:30 and IPTC's 20090714T102030+0100, to any precision.
DATE = re.compile(
    r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d)"
    r"(?:[T ]+(\d\d):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)? ?(Z|UTC|[-+]\d\d:?\d\d)?)?)?)?(?!\d)"
)
# A device with no clock writes the start of its epoch.
EPOCHS = ("1601-01-01", "1904-01-01", "1970-01-01T00", "1969-12-31T23")
FIRST_PHOTOGRAPH = 1826
LARGEST_OFFSET, OFFSET_STEP = timedelta(hours=14), timedelta(minutes=15)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def xmp_date(text: str) -> str | None:
    """A date as XMP writes it, as precise as it was stated; None if it cannot be a real one.

    >>> xmp_date("2009:07:14 10:20:30"), xmp_date("19650700"), xmp_date("0000:00:00 00:00:00")
    ('2009-07-14T10:20:30', '1965-07', None)
    """
    if not (match := DATE.match(text.strip())):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        date = datetime(year, month or 1, day or 1, hour, minute, second).isoformat()
    except ValueError:
        return None
    if year < FIRST_PHOTOGRAPH or (day and date.startswith(EPOCHS)):
        return None
    if not (month and day and match[4]):
        return date[: 4 if not month else 7 if not day else 10]
    zone = (match[7] or "").replace("UTC", "Z").replace(":", "")
    return date + (f"{zone[:3]}:{zone[3:]}" if len(zone) > 1 else zone)


def unix_date(seconds: float) -> str | None:
    """A Unix time as an XMP date in UTC. Windows' own conversion fails before 1970."""
    return xmp_date(f"{(UNIX_EPOCH + timedelta(seconds=seconds)).isoformat()[:19]}Z")


def recording_date(sources: Sequence[Properties], zone: tzinfo | None) -> str | None:
    """The surest date of the sources, the first of which wins a tie, on the local clock.

    A year or a month alone gives way to a less sure date that lies within it. So does a time in
    UTC to a local time of the same moment; without one, it is moved into `zone` if that is known.
    """
    dates = [
        date
        for names in (RECORDED, DIGITISED, EDITED)
        for source in sources
        for name in names
        for text in source.get(name, ())
        if (date := xmp_date(text))
    ]
    if not dates:
        return None
    best = max((date for date in dates if date.startswith(dates[0])), key=len)
    if not best.endswith("Z") or best.startswith("9999"):
        return best[:19]
    moment = datetime.fromisoformat(best)
    moved = (moment.astimezone(zone) if zone else moment).isoformat()
    return next((date for date in dates if _is_local_time_of(date, moment)), moved)[:19]


def _is_local_time_of(date: str, moment: datetime) -> bool:
    if "T" not in date or date.endswith("Z"):
        return False
    offset = datetime.fromisoformat(date[:19]).replace(tzinfo=UTC) - moment
    return abs(offset) <= LARGEST_OFFSET and not offset % OFFSET_STEP
