import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cotag.metadata.places import locate, position_in, position_properties
from cotag.metadata.records import Location


@pytest.mark.parametrize(
    ("position", "town", "country", "zone"),
    [
        ((48.8584, 2.2945), "Paris", "France", "Europe/Paris"),
        ((48.8049, 2.1204), "Versailles", "France", "Europe/Paris"),
        ((40.758, -73.9855), "New York City", "United States", "America/New_York"),
        ((40.7325, -74.0631), "Jersey City", "United States", "America/New_York"),
        ((51.5007, -0.1246), "London", "United Kingdom", "Europe/London"),
        ((35.6595, 139.7005), "Tokyo", "Japan", "Asia/Tokyo"),
        ((-22.9519, -43.2105), "Rio de Janeiro", "Brazil", "America/Sao_Paulo"),
        ((46.0207, 7.7491), "Zermatt", "Switzerland", "Europe/Zurich"),
        ((-16.8, -179.9), None, "Fiji", "Pacific/Fiji"),
    ],
)
def test_landmarks_lie_in_their_towns(position, town, country, zone):
    found = locate(*position)
    assert (found.town, found.country, found.time_zone) == (town, country, zone)


@pytest.mark.parametrize("position", [(30, -40), (90, 0), (-90, 180)])
def test_the_open_sea_and_the_poles_have_no_name(position):
    assert locate(*position) == Location()


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_a_position_reads_back(latitude, longitude):
    assume(abs(latitude) > 1e-6)
    read = position_in(position_properties(latitude, longitude))
    assert read == pytest.approx((latitude, longitude), abs=1e-7)


@pytest.mark.parametrize("latitude", ["0", "91", "nan", "1.2.3", "north"])
def test_a_position_that_cannot_be_is_none(latitude):
    assert position_in({"exif:GPSLatitude": [latitude], "exif:GPSLongitude": ["0"]}) is None
