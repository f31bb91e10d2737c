"""Cues of a transition in a run of frames: cuts, dissolves and blank frames.

Cheap measures of all frames at once pick out a few places, and only those are looked at closely.
The figures were chosen on edits made by `benchmarks/footage.py`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cotag.arrays import Floats, Mask
from cotag.media.shots.dissolves import find_dissolves, half_spans
from cotag.media.shots.similarity import dissimilarity
from cotag.media.shots.small_frames import SmallFrame, blank, halved, without_bars

# A cut changes the picture by this much a cell, this many times more than the frames around it do,
LEAST_JUMP, JUMP_RATIO = 2.0, 1.4
# and leaves it more unlike than they do by this much.
CUT_DISSIMILARITY = 0.25
# "Around" is this many seconds to either side, and no fewer frames than this.
AROUND, FEWEST_AROUND = 0.28, 3

# A fade in lasts while contrast grows by this factor a frame.
FADE_GROWTH = 1.015

# Where cues lie close together, the boundary goes to the strongest. A cut's is its dissimilarity.
DISSOLVE_STRENGTH, UNBLANK_STRENGTH = 0.1, 2.0


class TransitionCue(NamedTuple):
    """How strongly a frame claims to begin a shot, and if it is neither blank nor blended."""

    strength: float
    cut: bool
    blank: bool
    steady: bool


def find_cues(small_frames: SmallFrame, rate: float, wanted: slice) -> Iterator[TransitionCue]:
    """The cues of the `wanted` frames of a stack. The others serve as their surroundings."""
    small_frames = without_bars(small_frames)
    coarse, halves = halved(small_frames), half_spans(rate)
    near = range(len(small_frames))[max(0, wanted.start - halves[-1]) : wanted.stop + halves[-1]]
    cuts = _cuts(small_frames, coarse, max(FEWEST_AROUND, round(AROUND * rate)), near)
    strength, blended, empty = cuts.copy(), np.zeros(len(small_frames), bool), blank(small_frames)
    for first, middle, end in find_dissolves(small_frames, coarse, cuts > 0, halves, near):
        blended[first:end] = True
        strength[middle] = DISSOLVE_STRENGTH
    contrast = coarse[:, 0].std(axis=(1, 2))
    blended |= _fading_in(contrast, empty) | _fading_in(contrast[::-1], empty[::-1])[::-1]
    strength[1:][empty[:-1] & ~empty[1:]] = UNBLANK_STRENGTH
    columns = strength, cuts > 0, empty, ~(empty | blended)
    return map(TransitionCue, *(column[wanted].tolist() for column in columns))


def jumps(coarse: Floats) -> Floats:
    """How much each of a stack differs from the one before, on average over its cells."""
    steps = coarse[1:] - coarse[:-1]
    return np.concatenate([[0.0], np.abs(steps, out=steps).mean(axis=(1, 2, 3))])


def may_be_cut(first: SmallFrame, second: SmallFrame, usual_jump: float) -> bool:
    """Whether a cut could lie between two frames, where movement alone gives `usual_jump`."""
    jump = jumps(halved(np.stack([first, second])))[1]
    return bool(jump > JUMP_RATIO * usual_jump) and dissimilarity(first, second) > CUT_DISSIMILARITY


def _cuts(small_frames: SmallFrame, coarse: Floats, around: int, near: range) -> Floats:
    """The dissimilarity to the frame before at each cut, and 0 elsewhere."""

    def step(frame: int) -> float:
        return dissimilarity(small_frames[frame - 1], small_frames[frame])

    jump = jumps(coarse)
    windows = sliding_window_view(np.pad(jump, around), 2 * around + 1)
    # The fourth largest jump is of ordinary movement even beside a flash or repeated frames.
    usual = np.arange(len(jump)) - around + windows.argsort(axis=1)[:, -4]
    usual = usual.clip(0, len(jump) - 1)
    cuts = np.zeros(len(small_frames))
    for frame in np.flatnonzero(jump > LEAST_JUMP + JUMP_RATIO * jump[usual]).tolist():
        if frame in near and (unlike := step(frame)) > CUT_DISSIMILARITY:
            ordinary = step(usual[frame]) if jump[usual[frame]] > LEAST_JUMP else 0
            cuts[frame] = unlike if unlike - ordinary > CUT_DISSIMILARITY else 0
    return cuts


def _fading_in(contrast: Floats, empty: Mask) -> Mask:
    """The frames after a blank one for as long as their contrast keeps growing."""
    growing = np.append(contrast[1:] > FADE_GROWTH * contrast[:-1], False)
    stops = np.where(empty | ~growing, np.arange(len(empty)), 0)
    return empty[np.maximum.accumulate(stops)]
