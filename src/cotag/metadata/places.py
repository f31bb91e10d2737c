"""Positions, and the town that one lies in, from a gazetteer that ships with cotag.

The gazetteer holds the places of 1,000 people or more from GeoNames (geonames.org, CC BY 4.0).
`python -m tools.gazetteer` makes it.
"""

import math
import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from cotag.arrays import Floats, Ints
from cotag.metadata.records import Location, Position
from cotag.metadata.xmp import Properties

GAZETTEER = Path(__file__).with_name("gazetteer.npz")
# The gazetteer's coordinates are integers.
STEPS_PER_DEGREE = 1000
KM_PER_DEGREE = 111.2
# A town is taken for a disc with its people at this density.
PEOPLE_PER_SQUARE_KM = 10_000
# Further from any town, a position has only a region and a country; further still, it is at sea.
TOWN_KM, COUNTRY_KM = 30, 250
COORDINATE = re.compile(r"([-+]?[\d.]+)(?:,([\d.]+))?(?:,([\d.]+))? ?([NSEW]?)")


def position_properties(latitude: float, longitude: float) -> Properties:
    """A position as XMP writes it. A receiver without a fix reports 0, 0, which is none."""
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)):
        return {}

    def written(degrees: float, signs: str) -> list[str]:
        return [f"{int(abs(degrees))},{abs(degrees) % 1 * 60:.6f}{signs[degrees < 0]}"]

    return {
        "exif:GPSLatitude": written(latitude, "NS"),
        "exif:GPSLongitude": written(longitude, "EW"),
    }


def position_in(properties: Properties) -> Position | None:
    """The position that some properties state."""
    try:
        latitude = _degrees(properties["exif:GPSLatitude"][0])
        longitude = _degrees(properties["exif:GPSLongitude"][0])
    except (KeyError, ValueError):
        return None
    return (latitude, longitude) if position_properties(latitude, longitude) else None


@lru_cache(maxsize=4096)
def locate(latitude: float, longitude: float) -> Location:
    """The nearest place, as a district of the largest town in its region that reaches there.

    >>> locate(48.858, 2.294).town
    'Paris'
    """
    towns = _gazetteer()
    for reach in (TOWN_KM, COUNTRY_KM):
        rows, km = _within(latitude, longitude, reach)
        if len(rows):
            break
    else:
        return Location()
    nearest, people, areas = int(km.argmin()), towns["people"][rows], towns["area"][rows]
    region, country, zone = _lines("areas")[areas[nearest]].split("\t")
    if km[nearest] > TOWN_KM:
        return Location(None, None, region or None, country, zone)
    reaching = (areas == areas[nearest]) & (math.pi * km**2 * PEOPLE_PER_SQUARE_KM < people)
    largest = int((people * reaching).argmax()) if reaching.any() else nearest
    district, town = (_lines("names")[rows[index]] for index in (nearest, largest))
    return Location(district if district != town else None, town, region or None, country, zone)


def _within(latitude: float, longitude: float, reach: float) -> tuple[Ints, Floats]:
    """The gazetteer's rows within so many kilometres, and their distances."""
    towns, km_a_step = _gazetteer(), KM_PER_DEGREE / STEPS_PER_DEGREE
    north, east = round(latitude * STEPS_PER_DEGREE), round(longitude * STEPS_PER_DEGREE)
    steps, narrowing = reach / km_a_step, math.cos(math.radians(latitude))
    limits = np.array([north - steps, north + steps], np.int32)
    first, stop = np.searchsorted(towns["latitude"], limits)
    apart = np.abs(towns["longitude"][first:stop] - east)
    apart = np.minimum(apart, 360 * STEPS_PER_DEGREE - apart) * narrowing
    (near,) = np.nonzero(apart <= steps)
    km = km_a_step * np.hypot(towns["latitude"][first + near] - north, apart[near])
    return first + near[km <= reach], km[km <= reach]


def _degrees(text: str) -> float:
    if not (match := COORDINATE.fullmatch(text)):
        raise ValueError(text)
    size = sum(float(part or 0) / 60**power for power, part in enumerate(match.groups()[:3]))
    return float(-abs(size) if match[4] in ("S", "W") else size)


@cache
def _gazetteer() -> dict[str, np.typing.NDArray[np.int32]]:
    """Columns in order of latitude. `area` is a line of `areas`: a region, country and zone."""
    with np.load(GAZETTEER) as columns:
        return dict(columns)


@cache
def _lines(column: str) -> list[str]:
    return _gazetteer()[column].tobytes().decode().split("\n")
