from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cotag.media.timecode import Timebase, nominal_rate, standard_rate
from tests.exports.fakes import FILM, NTSC

opentime = pytest.importorskip("opentimelineio.opentime")

TIMEBASES = [
    *(Timebase(Fraction(rate)) for rate in (24, 25, 30, 50, 60, FILM, NTSC, 2 * NTSC)),
    Timebase(NTSC, drop=True),
    Timebase(2 * NTSC, drop=True),
]


@pytest.mark.parametrize("timebase", TIMEBASES, ids=str)
@given(minute=st.integers(1, 23 * 60), near=st.integers(-70, 70))
def test_timecode_agrees_with_opentimelineio_and_reads_back(timebase, minute, near):
    frame = minute * timebase.hour // 60 + near
    time = opentime.RationalTime(frame, float(timebase.rate))
    assert timebase.timecode(frame) == opentime.to_timecode(time, time.rate, timebase.drop)
    assert Timebase.reading(timebase.timecode(frame), timebase.rate) == (timebase, frame)


@pytest.mark.parametrize(
    ("frame", "name"),
    [(1799, "00:00:59;29"), (1800, "00:01:00;02"), (17982, "00:10:00;00"), (215784, "02:00:00;00")],
)
def test_drop_frame_landmarks(frame, name):
    assert Timebase(NTSC, drop=True).timecode(frame) == name


@pytest.mark.parametrize("timecode", [None, "", "noon", "1:2:3"])
def test_a_file_without_usable_timecode_starts_at_zero(timecode):
    assert Timebase.reading(timecode, NTSC) == (Timebase(NTSC), 0)


def test_only_ntsc_rates_drop_frames():
    assert Timebase.reading("00:01:00;00", Fraction(25)) == (Timebase(Fraction(25)), 1500)


def test_rates_are_recognised():
    assert nominal_rate(Fraction(2997, 125)) == FILM
    assert nominal_rate(Fraction(2998, 100)) == standard_rate(29.97) == NTSC
    assert nominal_rate(Fraction(24)) == 24
    assert nominal_rate(Fraction(25, 2)) == 12.5
    assert standard_rate(Fraction(1, 10)) == 1
