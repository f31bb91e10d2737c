"""Frame rates and SMPTE timecode, in exact arithmetic."""

import re
from dataclasses import dataclass
from fractions import Fraction

NTSC = Fraction(1000, 1001)
# Containers round their rates (2997/125), and a phone's average wanders about its nominal one.
RATE_TOLERANCE = 0.002
# The rates that SMPTE timecode counts, from the highest.
SMPTE_RATES = (60, 60 * NTSC, 50, 30, 30 * NTSC, 25, 24, 24 * NTSC)
HIGHEST_SMPTE_RATE = SMPTE_RATES[0]
TIMECODE = re.compile(r"(\d\d)[:;](\d\d)[:;](\d\d)([:;.,])(\d{2,3})")


def standard_rate(rate: Fraction | float) -> Fraction:
    """The nearest rate that timecode can count: a whole number, or an NTSC one such as 29.97."""
    whole = max(round(rate), 1)
    candidates = [Fraction(whole), whole * NTSC] if whole % 6 == 0 else [Fraction(whole)]
    return min(candidates, key=lambda candidate: abs(candidate - Fraction(rate)))


def nominal_rate(rate: Fraction) -> Fraction:
    """The standard rate that a file's rate stands for, or that rate if it is near none."""
    standard = standard_rate(rate)
    return standard if abs(standard / rate - 1) < RATE_TOLERANCE else rate


def smpte_rate(rate: Fraction) -> Fraction:
    """The rate at which an EDL counts a video: a standard one, and for slow motion a part of it.

    >>> smpte_rate(Fraction(100)), smpte_rate(Fraction(120000, 1001))
    (Fraction(50, 1), Fraction(60000, 1001))
    """
    standard = standard_rate(rate)
    if standard <= HIGHEST_SMPTE_RATE:
        return standard
    return Fraction(next((r for r in SMPTE_RATES if standard % r == 0), HIGHEST_SMPTE_RATE))


@dataclass(frozen=True)
class Timebase:
    """Names frames as timecode.

    Drop-frame timecode skips the first two names (four at 59.94) of each minute but every tenth.

    >>> Timebase(Fraction(30000, 1001), drop=True).timecode(1800)
    '00:01:00;02'
    """

    rate: Fraction
    drop: bool = False

    @classmethod
    def reading(
        cls, timecode: str | None, rate: Fraction, track_rate: Fraction | None = None
    ) -> tuple["Timebase", int]:
        """The timebase of a video at `rate`, and the frame that its start timecode names.

        The timecode itself counts at `track_rate`, if its track has a rate of its own.
        """
        match = TIMECODE.fullmatch(timecode or "")
        if not match:
            return cls(rate), 0
        timebase = cls(rate, drop=match[4] != ":" and (rate / NTSC) % 30 == 0)
        hours, minutes, seconds, frames = map(int, match.group(1, 2, 3, 5))
        track = cls(track_rate or rate)
        if frames < track.base:
            frames = round(frames * timebase.base / track.base)
        minutes += 60 * hours
        skipped = timebase._skip * (minutes - minutes // 10)
        return timebase, (60 * minutes + seconds) * timebase.base + frames - skipped

    @property
    def base(self) -> int:
        """Names in a second."""
        return max(round(self.rate), 1)

    @property
    def hour(self) -> int:
        """Frames in an hour of timecode."""
        return 3600 * self.base - 54 * self._skip

    @property
    def _skip(self) -> int:
        return self.base // 15 if self.drop else 0

    def smpte(self) -> "Timebase":
        """The nearest timebase whose timecode every reader accepts."""
        return Timebase(smpte_rate(self.rate), self.drop)

    def timecode(self, frame: int) -> str:
        tens, rest = divmod(frame, self.hour // 6)
        minutes = max(rest - self._skip, 0) // (60 * self.base - self._skip)
        seconds, frames = divmod(frame + self._skip * (9 * tens + minutes), self.base)
        mark = ";" if self.drop else ":"
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}{frames:02}"
